# The steps of a small transformer block, and their benchmarks. To use this folder as the start of
# your own project, put project() and find_package(Myelin REQUIRED) above these lines.

add_library(transformer STATIC transformer.c)
target_include_directories(transformer PUBLIC .)
target_link_libraries(transformer PUBLIC m)

myelin_add_benchmark(kernels
  SOURCES transformer_bench.c
  LIBRARIES transformer
  CONTRACT ../contracts/kernels.yaml)
