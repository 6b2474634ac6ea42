apiVersion: v1
kind: Service
metadata:
  name: {{ name }}-a
{% if tls %}
spec: {}
{% endif %}
