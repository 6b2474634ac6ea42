apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: f}
spec:
  path: base
  sourceRef: {kind: GitRepository, name: r}
