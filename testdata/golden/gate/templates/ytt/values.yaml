#@data/values
---
team: a
