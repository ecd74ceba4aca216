version: 1
gates:
  device: {kind: memory_temperature, gpus: 2}
  layers: {kind: layer_kernels, layers: a, map: {a: scale}, require: {a: "sc*"}}
