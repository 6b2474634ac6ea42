{apiVersion: v1, kind: Pod, metadata: {name: nothing-secret, labels: {env: prod}}} # shown
