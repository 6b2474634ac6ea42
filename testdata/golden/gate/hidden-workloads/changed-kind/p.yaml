apiVersion: v1
kind: Pod
metadata: {name: c}
spec: {containers: [{name: a, image: a}]}
