resources: [../base]
patches: [{path: port.yaml}]
