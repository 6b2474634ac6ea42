apiVersion: example.com/v1
kind: Db
metadata: {name: c}
spec: {template: {spec: {containers: [{name: a, image: a}]}}}
