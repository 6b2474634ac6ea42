resources:
- web.yaml
- worker.yaml
- migrate.yaml
configMapGenerator:
- name: settings
  literals: [level=info]
