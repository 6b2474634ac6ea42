apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: top}
spec:
  path: fl
  sourceRef: {kind: GitRepository, name: r}
  patches:
  - target: {kind: Kustomization}
    patch: |
      - {op: add, path: /spec/postBuild, value: {substitute: {T: "2"}}}
