version: 1
gates:
  shipped:
    kind: kernels
    files: ${LIB}
    arch: [sm_90]
    limits: {registers: 128, local_bytes: 0, code_bytes: 2MiB}
    fail_on: [narrower_loads]
    warn_on: [fp64]
    per_kernel:
      "sc*": {block_size: 64, dynamic_shared_bytes: 16KiB, accept: {reason: once, checks: stub}}
