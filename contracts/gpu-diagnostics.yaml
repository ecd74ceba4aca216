# yaml-language-server: $schema=schema.json
#
# Four gates, on the CUDA kernels in kernels/. Only `device` needs a GPU.
version: 1

gates:
  ptx:
    kind: ptx
    files: ${PTX}
    arch: sm_90
    kernels: [embedding, rmsnorm, rope, softmax, gemv, swiglu]
    limits: {registers: 64, spill_bytes: 0, shared_bytes: 1KiB, min_occupancy: 50%}

  layers:
    kind: layer_kernels
    layers: [embed, "blocks.{0..27}.{attn,mlp}", head]
    map:
      embed: [embedding]
      "blocks.*.attn": [rmsnorm, gemv, rope, softmax]
      "blocks.*.mlp": [rmsnorm, gemv, swiglu]
      head: [rmsnorm, gemv, softmax]
    ptx: ${PTX}

  stream:
    kind: ndjson
    command: [myelin, monitor, --samples, 5, --interval, 100ms]
    lines: 5
    ranges: {cpu_util: [0, 100]}

  device:
    kind: memory_temperature
    tolerance: 5%
    temperature: [0, 120]
