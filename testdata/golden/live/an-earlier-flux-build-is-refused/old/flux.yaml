apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec: {path: ./apps, targetNamespace: prod, sourceRef: {kind: GitRepository, name: flux-system}}
