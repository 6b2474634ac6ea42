# podstamp as an admission webhook. webhook.md has the steps: set the image, then add the certificate.
apiVersion: v1
kind: Namespace
metadata:
  name: podstamp
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: podstamp
  namespace: podstamp
---
# Only --keptn calls the API. Without that flag, leave out this role and its binding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podstamp
rules:
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
- apiGroups: [apps]
  resources: [daemonsets, deployments, replicasets, statefulsets]
  verbs: [get]
- apiGroups: [argoproj.io]
  resources: [rollouts]
  verbs: [get]
- apiGroups: [lifecycle.keptn.sh]
  resources: [keptnappcreationrequests]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: podstamp
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: podstamp
subjects:
- kind: ServiceAccount
  name: podstamp
  namespace: podstamp
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: podstamp
  namespace: podstamp
data:
  # With no rules, markers alone apply. It is read once, at start.
  config.yaml: |
    apiVersion: podstamp/v1
    kind: Config
    rules: []
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: podstamp
  namespace: podstamp
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: podstamp
  template:
    metadata:
      labels:
        app.kubernetes.io/name: podstamp
    spec:
      serviceAccountName: podstamp
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: podstamp
        image: example.com/podstamp-webhook:0.3.0
        args:
        - serve
        - --listen=0.0.0.0:8443
        - --tls-cert=/tls/tls.crt
        - --tls-key=/tls/tls.key
        - --config=/config/config.yaml
        - --keptn
        ports:
        - {name: https, containerPort: 8443}
        readinessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
        livenessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
        resources:
          requests: {cpu: 10m, memory: 32Mi}
          limits: {memory: 256Mi}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          readOnlyRootFilesystem: true
        volumeMounts:
        - {name: tls, mountPath: /tls, readOnly: true}
        - {name: config, mountPath: /config, readOnly: true}
      volumes:
      - name: tls
        secret: {secretName: podstamp-tls}
      - name: config
        configMap: {name: podstamp}
---
apiVersion: v1
kind: Service
metadata:
  name: podstamp
  namespace: podstamp
spec:
  selector:
    app.kubernetes.io/name: podstamp
  ports:
  - {name: https, port: 443, targetPort: https}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: podstamp
webhooks:
- name: podstamp.podstamp.svc
  admissionReviewVersions: [v1]
  clientConfig:
    service: {namespace: podstamp, name: podstamp, path: /mutate}
  failurePolicy: Ignore
  sideEffects: NoneOnDryRun
  timeoutSeconds: 5
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: [kube-system, podstamp]
  # Add any other kind of `podstamp kinds` that you use.
  rules:
  - apiGroups: [apps]
    apiVersions: [v1]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    operations: [CREATE, UPDATE]
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs, jobs]
    operations: [CREATE, UPDATE]
  - apiGroups: [argoproj.io]
    apiVersions: ["*"]
    resources: [rollouts]
    operations: [CREATE, UPDATE]
  # For bare Pods, --keptn and rules with ownedPods.
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
