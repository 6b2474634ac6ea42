apiVersion: batch/v1
kind: Job
metadata: {name: known-default, managedFields: [{manager: helm, operation: Update, fieldsV1: {"f:spec": {"f:podFailurePolicy": {}}}}]}
spec:
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: unknown-default, uid: a}
spec:
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, later: x}]}]}
  template:
    spec: {containers: [{name: app, image: "app:1"}], tolerations: [{key: a, later: x}, {key: added}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: new-status, uid: a}
spec:
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "False"}]}]}
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: helm-keeps-the-hook, managedFields: [{manager: argocd-controller, operation: Update}]}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: helm-deletes-the-hook, managedFields: [{manager: argocd-controller, operation: Update}]}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
