apiVersion: batch/v1
kind: Job
metadata: {name: gains-completions}
spec:
  parallelism: 2
  completions: 1
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: gains-parallelism}
spec:
  parallelism: 2
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed-alone}
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 2
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed-together}
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: pod-affinity}
spec:
  suspend: true
  template:
    spec: {containers: [{name: app, image: "app:1"}], affinity: {podAffinity: {}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: node-affinity}
spec:
  suspend: true
  template:
    spec: {containers: [{name: app, image: "app:1"}], affinity: {nodeAffinity: {}}}
---
apiVersion: v1
kind: Pod
metadata: {name: drops-toleration}
spec: {containers: [{name: app, image: "app:1"}], tolerations: [{key: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: gains-toleration}
spec: {containers: [{name: app, image: "app:1"}], tolerations: [{key: b}, {key: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: later-deadline}
spec: {containers: [{name: app, image: "app:1"}], activeDeadlineSeconds: 9}
---
apiVersion: v1
kind: Pod
metadata: {name: earlier-deadline}
spec: {containers: [{name: app, image: "app:1"}], activeDeadlineSeconds: 5}
---
apiVersion: v1
kind: Pod
metadata: {name: gains-gate}
spec: {containers: [{name: app, image: "app:1"}], schedulingGates: [{name: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: drops-gate}
spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: gated-selector}
spec: {containers: [{name: app, image: "app:1"}], schedulingGates: [{name: a}], nodeSelector: {a: b}}
---
apiVersion: v1
kind: Pod
metadata: {name: ungated-selector}
spec: {containers: [{name: app, image: "app:1"}], nodeSelector: {a: b}}
