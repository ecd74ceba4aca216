version: 1
gates:
  p: {kind: ptx, files: "${LIST}", arch: sm_90, target: compatible, assembler: auto, kernels: [a], exclude: b,
      block_size: 64, limits: {registers: 9, spill_bytes: 0, shared_bytes: 48KiB, min_occupancy: 50%}, baseline: b.json}
  l:
    kind: layer_kernels
    layers: [embed, "b.{00..2}.{x,y}"]
    map: {"*": [k]}
    exempt: "${EMPTY}"
  n: {kind: ndjson, command: [a, "${N}"], lines: 5, fields: [a.b], ranges: {a: [0, 1]}, timeout: 1s}
  m: {kind: memory_temperature, tolerance: 5%, temperature: [0, 120], gpu: 0}
