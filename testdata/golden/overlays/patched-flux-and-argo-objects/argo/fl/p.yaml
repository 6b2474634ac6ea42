apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app}
spec: {source: {kustomize: {images: [ex.com/app:2]}}}
