resources: [f.yaml]
patches: [{path: p.yaml}]
