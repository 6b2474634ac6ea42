apiVersion: v1
kind: Pod
metadata: {name: ok, labels: {team: a}}
spec: {containers: [{name: a, image: a}]}
