#@data/values
---
annotations: {a: b}
metrics: false
