apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  labels: {app: shop}
spec:
  template:
    metadata:
      labels: {draft: "yes"}
---
# A copied label and a stated one meet this selector together.
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {tier: web, app: shop}}
---
apiVersion: v1
kind: Service
metadata: {name: web-headless}
spec: {selector: {tier: web, app: shop}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: stated}
spec: {selector: {matchExpressions: [{key: tier, operator: In, values: [db, web]}]}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: removed}
spec: {podSelector: {matchLabels: null, matchExpressions: [{key: draft, operator: DoesNotExist}]}}
---
# The rest are not mentioned.
apiVersion: v1
kind: Service
metadata: {name: elsewhere, namespace: other}
spec: {selector: {app: shop}}
---
apiVersion: v1
kind: Service
metadata: {name: alias}
spec: {type: ExternalName, selector: {app: shop}}
---
apiVersion: v1
kind: Service
metadata: {name: narrower}
spec: {selector: {app: shop, role: api}}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: harmless}
spec: {selector: {matchLabels: {app: shop}}}
