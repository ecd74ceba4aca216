version: 1
base:
  shared: [corpus]
  own: [gates.yaml]
  prepare: mkdir -p prepared
  environment: [USE_SIMD]
accept:
  - {subject: "speed/old*", kind: weakening, reason: the old cases are gone}
  - {subject: "*", kind: dependencies_changed, always: true, reason: only the documents have any}
