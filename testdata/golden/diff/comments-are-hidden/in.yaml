metadata:
  name: before-a-secret
apiVersion: v1
kind: Pod
---
{apiVersion: v1, kind: Pod, metadata: {name: before-a-separator}}
--- # pw: hunter2
# pw: hunter2
apiVersion: v1
kind: Secret
stringData:
  pw: new
  # pw: hunter2
---
metadata:
  name: after-a-secret
apiVersion: v1
kind: Pod
---
apiVersion: v1
kind: Pod
spec:
  containers:
  - env:
    # - {name: A, value: hunter2}
metadata:
  name: only-comments-under-env
---
apiVersion: v1
kind: Pod
spec:
  containers:
  - env:
    - name: | # hunter2
        A
metadata:
  name: after-a-block-header
---
apiVersion: v1
kind: Pod
x: &variable
  name: A # hunter2
metadata:
  name: aliased-variable
# This one is shown.
spec:
  containers:
  - env: [*variable]
---
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Secret
  # data: {pw: hunter2}
- metadata:
    name: in-a-list
  apiVersion: v1
  kind: Pod
