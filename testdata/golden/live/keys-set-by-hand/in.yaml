apiVersion: apps/v1
kind: Deployment
metadata:
  name: added-kubectl
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: added-server-side
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: added-argo-forced
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: added-flux
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: added-kapp
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edited-kubectl
spec:
  template:
    metadata: {annotations: {debug: "off"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edited-server-side
spec:
  template:
    metadata: {annotations: {debug: "off"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edited-argo-forced
spec:
  template:
    metadata: {annotations: {debug: "off"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edited-flux
spec:
  template:
    metadata: {annotations: {debug: "off"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edited-kapp
spec:
  template:
    metadata: {annotations: {debug: "off"}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: null-map
spec:
  template:
    metadata: {annotations: null}
    spec: {containers: [{name: app, image: "app:1"}]}
