resources: [../base]
patches: [{path: p.patch}]
