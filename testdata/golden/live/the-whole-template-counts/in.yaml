apiVersion: apps/v1
kind: Deployment
metadata:
  name: defaults
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", resources: {limits: {cpu: 0.5}}, tty: false, args: []}], serviceAccount: a, volumes: [{name: v, secret: {defaultMode: 0644}}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: false-counts
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}], automountServiceAccountToken: false}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dropped
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", env: [{name: A, value: x}]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reordered
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", env: [{name: B, value: x}, {name: A, value: x}]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: in-doubt
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", env: [{name: A, value: x}]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: unpaused
spec:
  template:
    spec: {containers: [{name: app, image: "app:2"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: paused-by-hand
spec:
  template:
    spec: {containers: [{name: app, image: "app:2"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: selector
spec:
  selector: {matchLabels: {a: b}}
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: same-claim
spec:
  volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1024Mi}}}}]
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: larger-claim
spec:
  volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 2Gi}}}}]
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: moved
spec:
  suspend: true
  template:
    spec: {containers: [{name: app, image: "app:1"}], nodeSelector: {a: b}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: new-args
spec:
  suspend: true
  template:
    spec: {containers: [{name: app, image: "app:1", args: [b]}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: new-image
spec: {containers: [{name: app, image: "app:2"}]}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: metrics}
spec: {version: v3, replicas: 2}
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: suspending}
spec:
  suspend: true
  replicatedJobs: [{name: a, template: {spec: {template: {metadata: {labels: {a: new}}}}}}]
