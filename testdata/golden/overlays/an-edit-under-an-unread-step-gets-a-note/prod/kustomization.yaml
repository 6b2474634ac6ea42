resources: [../base]
patches: [{path: private.yaml, target: {kind: Deployment}}]
