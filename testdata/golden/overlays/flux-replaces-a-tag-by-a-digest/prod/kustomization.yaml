resources: [web.yaml]
images: [{name: example.com/app, newTag: '1'}]
