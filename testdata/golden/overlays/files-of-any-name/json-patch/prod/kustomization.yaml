resources: [../base]
patches: [{path: p.jsonpatch, target: {kind: Deployment}}]
