resources: [../../base]
components: [../../hidden/component]
