resources: [../base]
images: [{name: example.com/app, newTag: "1.0"}]
