apiVersion: apps/v1
kind: Deployment
metadata: {name: affinity}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}], affinity: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: container-context}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: se-linux}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}], securityContext: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: pod-context}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}], securityContext: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: list-and-map}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", resources: {}}], tolerations: [], nodeSelector: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: empty-dir}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}], volumes: [{name: v, emptyDir: {}}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: blank-selector}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}], nodeSelector: {gpu: ""}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: blank-variable}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", env: [{name: A, value: ""}]}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: blank-class}
spec:
  volumeClaimTemplates: [{spec: {storageClassName: ""}}]
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: template-name}
spec:
  template:
    metadata: {name: web}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: null-timestamp}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: bytes}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", resources: {limits: {memory: 1073741824}}}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: bytes}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", resources: {limits: {memory: 1073741824}}}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: second-port}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", ports: [{containerPort: 53}, {containerPort: 53}]}]}
