apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: cache}
spec: {chart: {spec: {chart: redis}}, values: {extra: {spec: {containers: []}}}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: skipped}
spec: {chartRef: {kind: OCIRepository, name: podinfo}}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: fleet}
spec: {template: {spec: {sources: [{path: plain}, {path: charts/web, helm: {}}]}}}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: gadget}
spec: {workers: [{pod: {spec: {containers: []}}}, {pod: {spec: {containers: []}}}]}
---
apiVersion: example.com/v1
kind: Gizmo
metadata: {name: marked, annotations: {podstamp/image-tags: "true"}}
spec: {template: {spec: {containers: []}}}
---
apiVersion: apps/v1
kind: deployment
metadata: {name: lower-case}
---
apiVersion: apps/v1
kind: " Deployment. "
metadata: {name: stray}
---
apiVersion: v1
kind: StatefullSet
metadata: {name: two-slips}
spec: {template: {spec: {containers: []}}}
---
apiVersion: k8s.keycloak.org/v2alpha1
kind: Keycloak
metadata: {name: login}
spec: {instances: 1}
---
# The rest are not listed.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: plain}
spec: {source: {path: plain}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: pattern}
spec: {rules: [{validate: {pattern: {spec: {containers: [{image: "!*:latest"}]}}}}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: schema}
spec: {default: {spec: {containers: []}}}
