podAnnotations:
  vault.hashicorp.com/agent-inject-template-db: '{{ with secret "db" }}{{ end }}'
