apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec:
  path: prod
  images: [{name: example.com/app, digest: 'sha256:abababababababababababababababababababababababababababababababab'}]
