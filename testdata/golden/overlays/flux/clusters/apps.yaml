apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec:
  path: ./prod
  targetNamespace: shop
  images: [{name: example.com/app, newTag: "1.0"}]
  commonMetadata: {labels: {tier: front}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: loose}
spec:
  path: ./loose
  targetNamespace: data
  postBuild: {substitute: {DB_TAG: "2"}}
