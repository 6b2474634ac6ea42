apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: f}
spec:
  images: [{name: ex.com/app, newTag: "2"}]
