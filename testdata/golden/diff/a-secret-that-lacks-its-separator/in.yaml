apiVersion: v1
kind: Secret
data: {pw: hunter2}
apiVersion: v1
kind: Pod
metadata:
  name: web
