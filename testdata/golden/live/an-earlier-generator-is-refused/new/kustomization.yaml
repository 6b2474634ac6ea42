resources: [web.yaml]
configMapGenerator: [{name: settings, literals: [a=b]}]
