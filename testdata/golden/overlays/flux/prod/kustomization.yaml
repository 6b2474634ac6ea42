resources: [../base]
namespace: plain
images: [{name: example.com/app, newName: mirror/app}]
