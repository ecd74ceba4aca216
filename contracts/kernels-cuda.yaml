# yaml-language-server: $schema=schema.json
#
# The budgets of the CUDA benchmarks in kernels/.
version: 1

budget:
  relative: 5%
  absolute: 1us   # about the resolution of CUDA's events

cases:
  gemv:
    dims: {m: [4096, 14336], k: 4096}
  softmax:
    run: {cache: warm}   # its scores have just been written
