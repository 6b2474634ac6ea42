apiVersion: podstamp/v1
kind: Config
exclude: [k8s/generated]
rules: [{annotate: {team: core}}]
