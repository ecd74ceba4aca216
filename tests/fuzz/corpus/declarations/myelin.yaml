version: 1
base:
  shared: [./corpus/, "data/*.bin"]
  own:
    - defaults.conf
    - sql
accept:
  - {subject: "speed/parse*", kind: workload_changed, reason: the parser has a new API}
  - subject: gate.kernels
    kind: not_run
    always: true
    reason: this runner has no GPU
  - {subject: speed/old, kind: weakening, reason: the code is gone}
