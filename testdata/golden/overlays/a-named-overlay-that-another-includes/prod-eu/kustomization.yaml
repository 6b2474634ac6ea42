resources: [../prod]
images: [{name: example.com/app, newTag: "3.0"}]
labels: [{pairs: {team: core}, includeTemplates: true}]
