version: 1
accept:
  - &first {subject: "s/f<char[*]> #1", kind: unbounded, reason: "a: b"}
  - *first
  - {<<: *first, always: true}
