resources: [../base]
patches: [{path: drop.yaml}]
