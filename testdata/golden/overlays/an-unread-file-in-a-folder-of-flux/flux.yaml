apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec:
  path: apps
  sourceRef: {kind: GitRepository, name: here}
