resources: [../base]
configMapGenerator: [{name: settings, literals: [a=b]}]
