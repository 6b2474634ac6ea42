apiVersion: v1
kind: Service
#@ def ports():
- 80
#@ end
