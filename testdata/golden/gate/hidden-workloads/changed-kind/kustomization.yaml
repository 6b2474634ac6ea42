resources: [x.yaml]
patches: [{path: p.yaml, target: {kind: ConfigMap}, options: {allowKindChange: true}}]
