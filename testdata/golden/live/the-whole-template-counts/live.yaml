apiVersion: apps/v1
kind: Deployment
metadata:
  name: defaults
  managedFields:
  - {manager: kapp, operation: Update}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", resources: {limits: {cpu: 500m}}, imagePullPolicy: IfNotPresent}], serviceAccount: a, serviceAccountName: a, dnsPolicy: ClusterFirst, volumes: [{name: v, secret: {defaultMode: 420}}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: false-counts
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dropped
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"template": {"spec": {"containers": [{"name": "app", "env": [{"name": "A", "value": "x"}, {"name": "B", "value": "x"}]}]}}}}'}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", env: [{name: A, value: x}, {name: B, value: x}, {name: BY_HAND, value: x}]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reordered
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", env: [{name: A, value: x}, {name: B, value: x}]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: in-doubt
  uid: a
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", env: [{name: A, value: x}, {name: B, value: x}]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: unpaused
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"paused": true}}'}
spec:
  paused: true
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: paused-by-hand
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {}}'}
spec:
  paused: true
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: selector
spec:
  selector: {matchLabels: {a: b, c: d}}
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: same-claim
  managedFields:
  - {manager: kapp, operation: Update}
spec:
  volumeClaimTemplates: [{kind: PersistentVolumeClaim, status: {phase: Pending}, metadata: {name: data, labels: {kapp.k14s.io/app: "1"}}, spec: {resources: {requests: {storage: 1Gi}}}}]
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: larger-claim
spec:
  volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]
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
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: new-args
spec:
  suspend: true
  template:
    spec: {containers: [{name: app, image: "app:1", args: [a]}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: new-image
  uid: a
spec: {containers: [{name: app, image: "app:1"}], nodeName: one}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: metrics, uid: a}
spec: {version: v2, replicas: 1, retention: 1d}
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: suspending}
spec:
  suspend: false
  replicatedJobs: [{name: a, template: {spec: {template: {metadata: {labels: {a: old}}}}}}]
