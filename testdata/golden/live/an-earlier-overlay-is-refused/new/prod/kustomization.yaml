resources: [../base]
images: [{name: app, newTag: "2"}]
