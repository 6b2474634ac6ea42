#@ load("lib.star", "deployment")
--- #@ deployment("web")
