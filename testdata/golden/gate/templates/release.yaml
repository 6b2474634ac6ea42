apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: cache
{% if ha %}
spec: {}
{% endif %}
