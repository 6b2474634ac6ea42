apiVersion: example.com/v1
kind: Relabel
metadata: {name: relabel}
