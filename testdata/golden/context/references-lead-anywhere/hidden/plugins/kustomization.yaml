resources: [config]
