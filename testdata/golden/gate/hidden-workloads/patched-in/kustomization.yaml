resources: [x.yaml]
patches: [{path: p.yaml}]
