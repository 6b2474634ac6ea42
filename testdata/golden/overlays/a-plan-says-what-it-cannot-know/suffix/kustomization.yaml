resources: [../base]
images: [{name: example.com/app, tagSuffix: -rc}]
