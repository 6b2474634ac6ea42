apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec:
  path: ./k8s
  sourceRef: {kind: GitRepository, name: flux-system}
