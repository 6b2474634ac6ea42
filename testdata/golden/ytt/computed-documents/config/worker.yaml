#@ load("@ytt:template", "template")
#@ load("lib.star", "deployment")
---
_: #@ template.replace(deployment("worker"))
