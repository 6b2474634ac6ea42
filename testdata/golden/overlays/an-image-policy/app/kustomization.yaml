resources: [other.yaml]
images:
- name: example.com/app
  newTag: "1.0" # {"$imagepolicy": "flux-system:app:tag"}
