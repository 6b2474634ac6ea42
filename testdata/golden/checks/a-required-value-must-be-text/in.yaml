apiVersion: apps/v1
kind: Deployment
metadata:
  name: number
spec:
  template:
    metadata:
      labels:
        team: 4711
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: exponent
spec:
  template:
    metadata:
      labels:
        team: 1e3
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hexadecimal
spec:
  template:
    metadata:
      labels:
        team: 0x1F
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: boolean
spec:
  template:
    metadata:
      labels:
        team: yes
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quoted
spec:
  template:
    metadata:
      labels:
        team: "4711"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: word
spec:
  template:
    metadata:
      labels:
        team: 1x
