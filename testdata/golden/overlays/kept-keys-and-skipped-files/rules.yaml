apiVersion: podstamp/v1
kind: Config
rules:
- annotate: {team: core}
  imageTags: true
- when: namespace == "dev"
  annotate: {debug: always}
