resources: [../base]
patches:
- target: {labelSelector: size=big}
  patch: '[{"op": "add", "path": "/spec/replicas", "value": 9}]'
- target: {kind: Deployment}
  patch: '[{"op": "replace", "path": "/spec/template/metadata/annotations/old", "value": "y"},
    {"op": "add", "path": "/spec/template/metadata/labels/new", "value": "z"}]'
