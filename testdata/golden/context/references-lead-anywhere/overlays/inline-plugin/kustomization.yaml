resources: [../../base]
transformers:
- |
  apiVersion: builtin
  kind: PatchTransformer
  metadata: {name: a}
  path: ../../hidden/by-inline.txt
