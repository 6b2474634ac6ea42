resources: [../../base]
transformers: [../../hidden/plugins]
