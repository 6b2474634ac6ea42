namespace: shop
resources: [../base, namespace.yaml]
