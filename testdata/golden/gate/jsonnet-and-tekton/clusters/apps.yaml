---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: flat}
spec:
  source: {repoURL: "https://example.com/repo", path: apps, directory: {recurse: false}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: deep}
spec:
  source: {repoURL: "https://example.com/repo", path: apps, directory: {recurse: true}}
