apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  sourceHydrator:
    drySource:
      path: prod
      kustomize: {images: ['example.com/app:2']}
