resources: [../charts]
