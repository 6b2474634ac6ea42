apiVersion: batch/v1
kind: Job
metadata:
  name: hook-kubectl
  annotations: {helm.sh/hook: pre-upgrade}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hook-helm
  annotations: {helm.sh/hook: pre-upgrade}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hook-argo
  annotations: {helm.sh/hook: post-install}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hook-unknown
  annotations: {helm.sh/hook: pre-upgrade}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: install-hook-helm
  annotations: {helm.sh/hook: post-install}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: kept-hook-helm-3
  annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: kept-hook-helm-4
  annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fallback-kapp
  annotations: {kapp.k14s.io/update-strategy: fallback-on-replace}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fallback-helm
  annotations: {kapp.k14s.io/update-strategy: fallback-on-replace}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: skip-kapp
  annotations: {kapp.k14s.io/update-strategy: skip}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: force-flux
  annotations: {kustomize.toolkit.fluxcd.io/force: Enabled}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: disabled-flux
  annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: replace-argo
  annotations: {argocd.argoproj.io/sync-options: Replace=true}
spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: pod-kapp
spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: pod-replace
spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: pod-kubectl
spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: own-manager
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: versioned
  annotations: {kapp.k14s.io/versioned: ""}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
