resources: [../base]
patches: [{path: drop.json, target: {kind: Deployment}}]
