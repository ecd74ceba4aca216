version: 1
gates:
  ptx:
    kind: ptx
    files: ${PTX}
    arch: sm_90
    target: exact
    assembler: auto
    kernels: [scale]
    exclude: ["cub::*"]
    block_size: 256
    limits: {registers: 128, spill_bytes: 0, shared_bytes: 48KiB, min_occupancy: 50%}
    baseline: baselines/sm_90.gate.json
  mapped:
    kind: layer_kernels
    model: model.json
    map: {"blocks.{0..1}": [scale]}
    ptx: ${FAST}
    min_kernels: 1
    exempt: [dropout]
  traced: {kind: layer_kernels, layers: [mlp], trace: trace.json}
  stream:
    kind: ndjson
    command: [myelin, monitor, --samples, 2, --interval, 10ms]
    lines: 2
    fields: [timestamp, gpu_mem]
    ranges: {cpu_util: [0, 100]}
    timeout: 60s
  readings: {kind: memory_temperature, file: readings.ndjson}
  device: {kind: memory_temperature, tolerance: 5%, temperature: [0, 120], gpu: 0}
