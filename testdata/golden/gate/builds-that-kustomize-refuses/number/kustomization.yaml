resources: [web.yaml]
commonLabels: {team: 42}
