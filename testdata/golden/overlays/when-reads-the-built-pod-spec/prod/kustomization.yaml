resources: [../base]
patches: [{path: replicas.yaml}, {path: labels.yaml}]
