resources: [../base]
namespace: next
