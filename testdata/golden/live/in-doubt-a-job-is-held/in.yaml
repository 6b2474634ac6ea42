apiVersion: batch/v1
kind: Job
metadata: {name: known-default}
spec:
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: unknown-default}
spec:
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
  template:
    spec: {containers: [{name: app, image: "app:1"}], tolerations: [{key: a}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: new-status}
spec:
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: helm-keeps-the-hook, annotations: {argocd.argoproj.io/hook: PreSync, helm.sh/hook-delete-policy: hook-failed}}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: helm-deletes-the-hook, annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookFailed, helm.sh/hook-delete-policy: before-hook-creation}}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
