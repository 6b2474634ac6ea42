{kind: List, items: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: bad}, spec: {template: {metadata: {labels: {app: x}}, spec: {containers: [{name: a, image: a}]}}}}]}
