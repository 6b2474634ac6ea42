resources: [../base, a.yaml]
