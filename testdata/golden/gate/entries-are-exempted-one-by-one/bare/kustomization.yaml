resources: [api.yaml, "https://example.com/charts/base?ref=v2"]
