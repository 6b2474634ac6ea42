#@ load("@ytt:data", "data")
---
resources: [web.yaml]
images:
- name: app
  newTag: #@ data.values.tag
