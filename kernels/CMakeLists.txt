# The steps of a small transformer block, and their benchmarks. To use this folder as the start of
# your own project, put project() and find_package(Myelin REQUIRED) above these lines.

add_library(transformer STATIC transformer.c)
target_include_directories(transformer PUBLIC .)
target_link_libraries(transformer PUBLIC m)

myelin_add_benchmark(kernels
  SOURCES transformer_bench.c
  LIBRARIES transformer
  CONTRACT ../contracts/kernels.yaml)

include(CheckLanguage)
if(MYELIN_BUILD_CUDA)
  check_language(CUDA)
endif()
if(MYELIN_BUILD_CUDA AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
  endif()
  enable_language(CUDA)
  add_library(transformer_cuda STATIC transformer_cuda.cu)
  target_include_directories(transformer_cuda PUBLIC .)

  myelin_add_benchmark(kernels_cuda GPU
    SOURCES transformer_cuda_bench.cu
    LIBRARIES transformer_cuda
    CONTRACT ../contracts/kernels-cuda.yaml)

  add_executable(twins twins.cu)
  target_link_libraries(twins PRIVATE transformer transformer_cuda)
  add_test(NAME kernels.twins COMMAND twins)
  set_tests_properties(kernels.twins PROPERTIES
    LABELS gpu SKIP_RETURN_CODE 77 RESOURCE_LOCK myelin-gpu)
  myelin_add_emulated(twins TARGET twins)
endif()

myelin_add_ptx(transformer_ptx TARGET transformer_cuda ARCHITECTURE sm_90)
myelin_add_gates(kernels
  CONTRACT ../contracts/gpu-diagnostics.yaml
  DEFINE PTX=${transformer_ptx_PTX})
