resources: [../base]
patches:
- target: {name: web}
  patch: |
    - {op: replace, path: /spec/template/spec/containers/0/name, value: z}
