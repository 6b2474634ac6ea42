resources: [../base]
patches:
- target: {kind: Deployment}
  patch: |
    - {op: add, path: /metadata/namespace, value: q}
