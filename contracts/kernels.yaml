# yaml-language-server: $schema=schema.json
#
# The budgets of the benchmarks in kernels/.
version: 1

budget:
  relative: 10%
  absolute: 500ns   # an iteration may always get this much slower

cases:
  gemv:
    dims: {m: [256, 2048], k: 512}
  softmax:
    dims: {context: [512, 4096]}
  embedding:
    budget: {relative: 25%}   # it only copies, so it feels other programs' use of the cache
  "gemv/k=512/m=256":
    ceiling: 1ms   # holds on any machine, with or without a baseline
