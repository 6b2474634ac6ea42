resources: [../base]
patches: [{path: p.yaml, target: {kind: Deployment}}]
