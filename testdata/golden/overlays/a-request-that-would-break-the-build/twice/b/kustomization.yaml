resources: [../base]
patches:
- target: {kind: Deployment}
  patch: |
    - {op: replace, path: /metadata/name, value: b}
