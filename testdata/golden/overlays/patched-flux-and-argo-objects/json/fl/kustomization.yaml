resources: [f.yaml]
patches:
- target: {kind: Kustomization}
  patch: |
    - {op: add, path: /spec/images, value: [{name: ex.com/app, newTag: "2"}]}
