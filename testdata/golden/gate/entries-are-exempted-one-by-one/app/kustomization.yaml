resources:
- web.yaml
- https://user:token@example.com/charts/base?ref=v1
helmCharts:
- {name: redis, repo: "https://example.com"}
labels:
- {pairs: {team: core}, includeTemplates: true}
