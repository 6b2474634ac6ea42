apiVersion: batch/v1
kind: Job
metadata:
  name: hook-kubectl
  annotations: {helm.sh/hook: pre-upgrade}
  managedFields:
  - {manager: kubectl-client-side-apply, operation: Update}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hook-helm
  annotations: {helm.sh/hook: pre-upgrade}
  managedFields:
  - {manager: helm, operation: Update}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hook-argo
  annotations: {helm.sh/hook: post-install}
  managedFields:
  - {manager: argocd-controller, operation: Update}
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
  managedFields:
  - {manager: helm, operation: Update}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: kept-hook-helm-3
  annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed}
  managedFields:
  - {manager: helm, operation: Update}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: kept-hook-helm-4
  annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed}
  managedFields:
  - {manager: helm, operation: Apply}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fallback-kapp
  annotations: {kapp.k14s.io/update-strategy: fallback-on-replace}
  managedFields:
  - {manager: kapp, operation: Update}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fallback-helm
  annotations: {kapp.k14s.io/update-strategy: fallback-on-replace}
  managedFields:
  - {manager: helm, operation: Update}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: skip-kapp
  annotations: {kapp.k14s.io/update-strategy: skip}
  managedFields:
  - {manager: kapp, operation: Update}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: force-flux
  annotations: {kustomize.toolkit.fluxcd.io/force: Enabled}
  managedFields:
  - {manager: kustomize-controller, operation: Apply}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: disabled-flux
  annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}
  managedFields:
  - {manager: kustomize-controller, operation: Apply}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: replace-argo
  annotations: {argocd.argoproj.io/sync-options: Replace=true}
  managedFields:
  - {manager: argocd-controller, operation: Update}
spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: pod-kapp
  managedFields:
  - {manager: kapp, operation: Update}
spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: pod-replace
  managedFields:
  - {manager: kubectl-replace, operation: Update}
spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: pod-kubectl
  managedFields:
  - {manager: kubectl-client-side-apply, operation: Update}
spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: own-manager
  managedFields:
  - {manager: my-pipeline, operation: Apply}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: versioned-ver-10
  annotations: {kapp.k14s.io/versioned: ""}
  managedFields:
  - {manager: kapp, operation: Update}
spec:
  template:
    metadata: {annotations: {team: core}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: versioned-ver-9
  annotations: {kapp.k14s.io/versioned: ""}
  managedFields:
  - {manager: kapp, operation: Update}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
