resources: [../a, ../b]
