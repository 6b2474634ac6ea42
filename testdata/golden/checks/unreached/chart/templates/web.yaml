apiVersion: apps/v1
kind: Deployment
{{- include "web" . }}
