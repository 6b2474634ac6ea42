resources: [../base]
patches:
- target: {name: word}
  patch: |
    - {op: replace, path: /spec/template/metadata/labels/team, value: on}
