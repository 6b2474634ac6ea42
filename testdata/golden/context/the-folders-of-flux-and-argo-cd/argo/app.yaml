apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app}
spec:
  source: {path: base, kustomize: {namespace: shop}}
