resources: [../../base]
transformers: [../../hidden/plugin.conf]
