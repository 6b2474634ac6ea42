resources: [web.yaml]
commonLabels: {env: prod}
