- id: podstamp
  name: podstamp
  description: Puts annotations and labels on the pod templates of Kubernetes manifests
  language: rust
  entry: podstamp --in-place
  files: \.(ya?ml|json)$
  require_serial: true
- id: podstamp-check
  name: podstamp --check
  description: Fails if the pod templates of Kubernetes manifests are out of date
  language: rust
  entry: podstamp --check
  files: \.(ya?ml|json)$
  require_serial: true
