apiVersion: v1
kind: Pod
metadata:
  name: web
  annotations:
    image.podstamp/same: example.com/app:1.4@sha256:aa
    tag.podstamp/same: "1.4"
    image.podstamp/mirrored: example.com/app:1.4@sha256:aa
    tag.podstamp/mirrored: "1.4"
    image.podstamp/new-digest: example.com/app:1.4@sha256:aa
    tag.podstamp/new-digest: "1.4"
    image.podstamp/new-tag: example.com/app:1.4@sha256:aa
    tag.podstamp/new-tag: "1.4"
    image.podstamp/unknown-digest: example.com/app:1.4
    tag.podstamp/unknown-digest: "1.4"
spec:
  containers:
  - {name: same, image: "example.com/app@sha256:aa"}
  - {name: mirrored, image: "mirror.example.com/app@sha256:aa"}
  - {name: new-digest, image: "example.com/app@sha256:bb"}
  - {name: new-tag, image: "example.com/app:stable@sha256:aa"}
  - {name: unknown-digest, image: "example.com/app@sha256:aa"}
