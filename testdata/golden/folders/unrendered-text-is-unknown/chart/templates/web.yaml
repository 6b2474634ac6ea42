apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  template:
    metadata:
      labels:
        account: Values.account
        tier: "{{ .Values.tier }}"
    spec:
      serviceAccountName: "{{ .Values.account }}"
      nodeSelector: {"{{ .Values.key }}": ssd}
      containers:
      - {name: app, image: "app:1", args: [serve, "{{ .Values.flag }}"]}
      volumes:
      - {name: data, configMap: {name: "{{ .Release.Name }}"}}
