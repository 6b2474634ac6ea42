apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: c}
spec: {rules: [{generate: {kind: Deployment, data: {apiVersion: apps/v1, kind: Deployment, metadata: {name: bad}, spec: {template: {metadata: {labels: {app: x}}, spec: {containers: [{name: a, image: a}]}}}}}}]}
