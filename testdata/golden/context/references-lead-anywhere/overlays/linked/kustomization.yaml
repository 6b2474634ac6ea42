resources: [../../base]
patches: [{path: ../../link}]
