cmake_minimum_required(VERSION 3.22)
project(consumer VERSION 1.0 LANGUAGES C)

set(MYELIN_BENCHMARKS ON CACHE STRING "")
set(MYELIN_ALIGN_FUNCTIONS ON CACHE BOOL "")
find_package(Myelin 0.1 REQUIRED)

add_library(work SHARED work.c)
target_compile_definitions(work PUBLIC STEP=3)

myelin_add_benchmark(speed SOURCES cases.c LIBRARIES work
  CONTRACT budgets.yaml DEFINE SIZES=1000 2000
  FILTER sum skips EXCLUDE "*/n=2000/*"
  FEATURES simd LABELS quick TIMEOUT 600 ENVIRONMENT REASON=none)

add_executable(own main.c cases.c)
target_link_libraries(own PRIVATE work Myelin::harness)
myelin_add_benchmark(device TARGET own HARNESS myelin GPU FILTER on_gpu
  ARGS CMakeLists.txt WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")

add_executable(plain cases.c)
target_link_libraries(plain PRIVATE work Myelin::bench)
myelin_add_benchmark(start COMMAND Myelin::myelin --version)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES 90)
  enable_language(CUDA)
  add_library(kernels OBJECT scale.cu)
  target_compile_definitions(kernels PRIVATE STEP=3)
endif()
myelin_add_ptx(inherited TARGET kernels ARCHITECTURE sm_90)
myelin_add_ptx(listed SOURCES scale.cu LIBRARIES work ARCHITECTURE sm_90 OPTIONS --use_fast_math)
myelin_add_gates(gpu CONTRACT gates.yaml DEFINE PTX=${inherited_PTX} FAST=${listed_PTX} LABELS quick)
