resources: [../base]
namespace: prod
