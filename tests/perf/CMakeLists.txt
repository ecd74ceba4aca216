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

add_executable(detect history/detect.c)
target_include_directories(detect PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(detect PRIVATE myelin_core)
