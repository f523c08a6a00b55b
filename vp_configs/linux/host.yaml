description: A host that boots Linux, and runs a script or a shell
extend: [parts/hosts.yaml, parts/outside.yaml]
