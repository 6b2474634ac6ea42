apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source:
    path: prod
    kustomize: {images: ['example.com/app:*']}
