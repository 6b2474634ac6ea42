resources: [web.yaml]
configMapGenerator: [{name: fixtures, files: [job.yaml]}]
