apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: train
spec:
  headGroupSpec:
    template:
      spec: {containers: []}
  workerGroupSpecs:
  - groupName: gpus
    template:
      spec: {containers: [], nodeSelector: {gpu: a100}}
