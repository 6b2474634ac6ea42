resources: [../base]
namespace: dev
