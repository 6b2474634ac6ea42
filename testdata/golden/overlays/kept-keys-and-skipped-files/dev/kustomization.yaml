resources: [../base]
namespace: dev
commonAnnotations: {team: core, debug: always}
