apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: cache}
spec: {chart: {spec: {chart: redis}}}
---
apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata: {name: proxy}
spec: {chart: traefik}
---
apiVersion: fleet.cattle.io/v1alpha1
kind: GitRepo
metadata: {name: fleet}
spec: {repo: "https://bot:hunter2@example.com/fleet.git"}
---
apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageInstall
metadata: {name: tools}
spec: {packageRef: {refName: tools.example.com}}
---
apiVersion: ceph.rook.io/v1
kind: CephCluster
metadata: {name: disks}
spec: {mon: {count: 3}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: here}
spec: {source: {repoURL: "https://example.com/this.git", path: deploy}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: elsewhere}
spec: {source: {repoURL: "https://example.com/other.git", path: apps/shop}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: rendered}
spec: {source: {repoURL: "https://example.com/this.git", path: deploy, plugin: {name: cue}}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: artifact}
spec: {path: ./deploy, sourceRef: {kind: OCIRepository, name: shop}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: tls}
spec: {secretName: tls}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata: {name: triton}
spec: {containers: [{name: main, image: triton}]}
