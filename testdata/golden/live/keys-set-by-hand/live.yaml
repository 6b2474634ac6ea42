apiVersion: apps/v1
kind: Deployment
metadata:
  name: added-kubectl
  managedFields:
  - {manager: kubectl-client-side-apply, operation: Update, fieldsV1: {}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: added-server-side
  managedFields:
  - {manager: kubectl, operation: Apply, fieldsV1: {}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: added-argo-forced
  managedFields:
  - {manager: argocd-controller, operation: Apply, fieldsV1: {}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: added-flux
  managedFields:
  - {manager: kustomize-controller, operation: Apply, fieldsV1: {}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: added-kapp
  managedFields:
  - {manager: kapp, operation: Update, fieldsV1: {}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edited-kubectl
  managedFields:
  - {manager: kubectl-client-side-apply, operation: Update, fieldsV1: {}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edited-server-side
  managedFields:
  - {manager: kubectl, operation: Apply, fieldsV1: {}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edited-argo-forced
  managedFields:
  - {manager: argocd-controller, operation: Apply, fieldsV1: {}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edited-flux
  managedFields:
  - {manager: kustomize-controller, operation: Apply, fieldsV1: {}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edited-kapp
  managedFields:
  - {manager: kapp, operation: Update, fieldsV1: {}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: null-map
  managedFields:
  - {manager: kubectl-client-side-apply, operation: Update, fieldsV1: {}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
