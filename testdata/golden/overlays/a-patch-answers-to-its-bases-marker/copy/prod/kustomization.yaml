resources: [../base]
patches: [{path: p.yaml}]
