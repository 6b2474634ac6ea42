apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source:
    path: prod
    kustomize: {namePrefix: shop-, commonLabels: {team: shop}, images: ["example.com/app=mirror/app:1.0"]}
