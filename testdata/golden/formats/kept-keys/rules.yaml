apiVersion: podstamp/v1
kind: Config
rules:
- annotate: {team: first}
- annotate: {team: core}
  checksums: true
- ifAbsent: true
  annotate: {region: eu, own: other}
