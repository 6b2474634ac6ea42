#@data/values
---
replicas: 1
