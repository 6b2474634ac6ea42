apiVersion: podstamp/v1
kind: Config
rules:
- only: [deploy]
  expand: true
  label:
    account: "{{ pod.spec.serviceAccountName | label }}"
  annotate:
    known/replicas: "{{ object.spec.replicas }}"
    known/tag: "{{ container.tag }}"
    known/volumes: "{{ pod.spec.volumes | map(attribute='name') | join(',') }}"
    unknown/args: "{{ pod.spec.containers[0].args | join(' ') }}"
    unknown/disk: "{{ pod.spec.nodeSelector.disk | default('any') }}"
    unknown/json: "{{ pod.spec.volumes | tojson }}"
    unknown/tier: "{{ pod.metadata.labels.tier | length }}"
- {when: pod.spec.volumes, annotate: {known/has-volumes: "yes"}}
- {when: "kind == 'Job' and not pod.spec.serviceAccountName", annotate: {known/no-account: "yes"}}
- {when: "pod.spec.serviceAccountName != 'admin'", annotate: {known/only-for-the-job: "yes"}}
- {when: "not container.tag", annotate: {unknown/untagged: "yes"}}
