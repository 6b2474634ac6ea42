apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata:
  name: queue
spec:
  override: {statefulSet: {spec: {template: {}}}}
---
apiVersion: grafana.integreatly.org/v1beta1
kind: Grafana
metadata:
  name: board
spec:
  deployment: {spec: {template: {}}}
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: EnvoyProxy
metadata:
  name: edge
spec:
  provider: {kubernetes: {envoyDeployment: {}}}
