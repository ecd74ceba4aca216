# The programs that tests/perf/run times. Nothing here is a test.
enable_language(CXX)
find_package(benchmark REQUIRED)
include_directories(../programs)
add_compile_definitions(_GNU_SOURCE)

add_executable(loops_myelin loops_myelin.c)
target_link_libraries(loops_myelin PRIVATE Myelin::bench)
add_executable(loops_google loops_google.cpp)
target_link_libraries(loops_google PRIVATE benchmark::benchmark_main)

add_subdirectory(real)

# metrics.bash builds these as a project of their own; this is for the linter.
add_library(perf_metrics OBJECT metrics/cases.c metrics/work.c)
target_link_libraries(perf_metrics PRIVATE Myelin::harness)

add_executable(noise ../programs/noise.c)
# The tests may have a target named steady too.
add_executable(perf_steady ../programs/steady.c)
set_target_properties(perf_steady PROPERTIES OUTPUT_NAME steady EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(perf_steady PRIVATE Myelin::bench pthread)

# accuracy-<harness>-<extra work>-<shift>: each side of a trial is a build of its own. The shifts
# cover every position in a cache line, and cross pages.
function(add_accuracy_program harness extra shift)
  set(name accuracy-${harness}-${extra}-${shift})
  if(harness STREQUAL "google")
    add_executable(${name} accuracy/workloads.c $<TARGET_OBJECTS:cases_google>)
    target_link_libraries(${name} PRIVATE benchmark::benchmark_main)
  else()
    add_executable(${name} accuracy/workloads.c accuracy/cases_myelin.c
                           "${PROJECT_SOURCE_DIR}/kernels/transformer.c")
    target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/kernels")
    target_link_libraries(${name} PRIVATE Myelin::bench m)
  endif()
  if(NOT harness STREQUAL "unaligned")
    target_compile_options(${name} PRIVATE -falign-functions=64)
  endif()
  target_compile_definitions(${name} PRIVATE EXTRA=${extra} SHIFT=${shift})
  # One of them is enough for the linter.
  if(NOT name STREQUAL "accuracy-myelin-0-1")
    set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

add_library(cases_google OBJECT accuracy/cases_google.cpp)
target_link_libraries(cases_google PRIVATE benchmark::benchmark)
foreach(shift IN ITEMS 1 81 1057 4273)
  foreach(extra IN ITEMS 0 2 4 10 15)
    add_accuracy_program(myelin ${extra} ${shift})
    add_accuracy_program(google ${extra} ${shift})
  endforeach()
  add_accuracy_program(unaligned 0 ${shift})
endforeach()
