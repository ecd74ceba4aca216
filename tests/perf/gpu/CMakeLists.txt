# The programs that ci/gpu-check runs. MYELIN_NVBENCH is the folder of an NVBench installation.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
endif()
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 17)

foreach(percent IN ITEMS 100 104)
  add_library(kernels-${percent} STATIC kernels.cu)
  target_compile_definitions(kernels-${percent} PRIVATE PERCENT=${percent})
  foreach(source IN ITEMS cases_myelin habits)
    add_executable(${source}-${percent} ${source}.cu)
    target_link_libraries(${source}-${percent} PRIVATE kernels-${percent} Myelin::bench)
  endforeach()
endforeach()

foreach(program IN ITEMS copy neighbour)
  add_executable(${program} ${program}.cu)
  target_link_libraries(${program} PRIVATE kernels-100)
endforeach()

add_executable(gpu_answers ../../programs/answers.c)
target_include_directories(gpu_answers PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(gpu_answers PRIVATE myelin_core)

if(MYELIN_NVBENCH)
  # Its CMake package wants NVML, which comes with a driver and so may be missing here.
  add_library(cases_nvbench OBJECT cases_nvbench.cu)
  target_include_directories(cases_nvbench SYSTEM PRIVATE "${MYELIN_NVBENCH}/include")
  foreach(percent IN ITEMS 100 104)
    add_executable(cases_nvbench-${percent} $<TARGET_OBJECTS:cases_nvbench>)
    target_link_directories(cases_nvbench-${percent} PRIVATE "${MYELIN_NVBENCH}/lib")
    target_link_libraries(cases_nvbench-${percent} PRIVATE kernels-${percent} nvbench_main nvbench)
    target_link_options(cases_nvbench-${percent} PRIVATE LINKER:--allow-shlib-undefined)
    set_target_properties(cases_nvbench-${percent} PROPERTIES
      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  endforeach()
endif()
