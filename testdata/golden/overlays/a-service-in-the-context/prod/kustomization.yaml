resources: [../base, s.yaml]
