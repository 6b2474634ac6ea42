apiVersion: batch/v1
kind: Job
metadata: {name: gains-completions}
spec:
  parallelism: 2
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: gains-parallelism}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed-alone}
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed-together}
spec:
  completionMode: Indexed
  completions: 2
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: pod-affinity}
spec:
  suspend: true
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: node-affinity}
spec:
  suspend: true
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: drops-toleration}
spec: {containers: [{name: app, image: "app:1"}], tolerations: [{key: a}, {key: b}]}
---
apiVersion: v1
kind: Pod
metadata: {name: gains-toleration}
spec: {containers: [{name: app, image: "app:1"}], tolerations: [{key: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: later-deadline}
spec: {containers: [{name: app, image: "app:1"}], activeDeadlineSeconds: 5}
---
apiVersion: v1
kind: Pod
metadata: {name: earlier-deadline}
spec: {containers: [{name: app, image: "app:1"}], activeDeadlineSeconds: 9}
---
apiVersion: v1
kind: Pod
metadata: {name: gains-gate}
spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: drops-gate}
spec: {containers: [{name: app, image: "app:1"}], schedulingGates: [{name: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: gated-selector}
spec: {containers: [{name: app, image: "app:1"}], schedulingGates: [{name: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: ungated-selector}
spec: {containers: [{name: app, image: "app:1"}]}
