resources: [web.yaml]
commonLabels: {team: own}
