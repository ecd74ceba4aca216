version: 1
gates:
  stream: {kind: ndjson, command: [echo, '{"a": 1}'], lines: 1, fields: [a]}
