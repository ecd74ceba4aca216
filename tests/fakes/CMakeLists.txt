# Stand-ins for vendor libraries, for tests only. A test puts one of these folders on its paths.

function(add_fake folder source name)
  add_library(fake_${folder}_${source} MODULE ${source}.c)
  target_compile_definitions(fake_${folder}_${source} PRIVATE ${ARGN})
  set_target_properties(fake_${folder}_${source} PROPERTIES
    PREFIX "" SUFFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()

add_fake(driver cuda libcuda.so.1)
add_fake(driver nvml libnvidia-ml.so.1)
add_fake(old_cuda cuda libcuda.so.1 OLD_DRIVER)
add_fake(old_nvml nvml libnvidia-ml.so.1 OLD_DRIVER)
add_fake(apple metal Metal)
foreach(library IN ITEMS driver_cuda old_cuda_cuda)
  target_sources(fake_${library} PRIVATE cuda_stream.c tenants.c)
endforeach()
foreach(library IN ITEMS driver_nvml old_nvml_nvml)
  target_sources(fake_${library} PRIVATE tenants.c)
endforeach()

# With -L, this takes the place of the toolkit's.
add_library(fake_cudart STATIC cudart.c)
set_target_properties(fake_cudart PROPERTIES
  OUTPUT_NAME cudart_static ARCHIVE_OUTPUT_DIRECTORY runtime POSITION_INDEPENDENT_CODE ON)

add_executable(fake_smi nvidia-smi.c tenants.c)
set_target_properties(fake_smi PROPERTIES OUTPUT_NAME nvidia-smi RUNTIME_OUTPUT_DIRECTORY driver)
