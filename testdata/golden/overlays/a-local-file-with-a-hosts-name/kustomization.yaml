resources: [github.com.yaml]
images: [{name: example.com/app, newTag: '2'}]
