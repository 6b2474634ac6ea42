resources: [../base]
namespace: shop
namePrefix: a-
replicas: [{name: web, count: 4}]
images: [{name: example.com/app, newTag: "2.0"}]
