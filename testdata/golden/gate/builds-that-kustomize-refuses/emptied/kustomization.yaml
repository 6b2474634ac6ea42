resources: [web.yaml]
patches:
- path: scale.yaml
- path: scale.yaml
  target: {kind: Deployment, name: may-be-absent}
