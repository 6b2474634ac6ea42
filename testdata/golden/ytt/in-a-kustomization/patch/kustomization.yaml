resources: [web.yaml]
patches: [{path: patch.yaml}]
