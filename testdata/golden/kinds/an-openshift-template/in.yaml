apiVersion: template.openshift.io/v1
kind: Template
metadata: {name: opened}
objects:
- apiVersion: v1
  kind: DeploymentConfig
  metadata:
    name: ${NAME}
    labels:
      app: ${NAME}
  spec:
    replicas: ${{REPLICAS}}
    template:
      spec: {}
- apiVersion: v1
  kind: Service
  metadata:
    name: ${NAME}
parameters: [{name: NAME}, {name: REPLICAS}]
---
# Its own marker still sends its own keys to the pods.
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: marked
  annotations: {podstamp/copy: owner, owner: me}
objects:
- apiVersion: batch/v1
  kind: Job
  spec:
    template:
      spec: {containers: []}
