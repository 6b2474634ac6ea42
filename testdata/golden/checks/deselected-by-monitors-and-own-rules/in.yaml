apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  template:
    metadata:
      labels: {app: shop}
    spec:
      topologySpreadConstraints:
      - labelSelector: &own {matchLabels: {app: shop}}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm: {labelSelector: *own}
        # These two never selected its own pods.
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector: {matchLabels: {app: cache}}
          - {labelSelector: *own, namespaces: [other]}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: everywhere, namespace: monitoring}
spec: {selector: {matchLabels: {app: shop}}, namespaceSelector: {any: true}}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: by-name, namespace: monitoring}
spec: {selector: {matchLabels: {app: shop}}, namespaceSelector: {matchNames: [shop]}}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: not-here, namespace: shop}
spec: {selector: {matchLabels: {app: shop}}, namespaceSelector: {matchNames: [other]}}
