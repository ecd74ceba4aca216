# The programs that tests/perf/run times. Nothing here is a test.
enable_language(CXX)
find_package(benchmark REQUIRED)
include_directories(../programs)
add_compile_definitions(_GNU_SOURCE)

add_executable(loops_myelin loops_myelin.c)
target_link_libraries(loops_myelin PRIVATE Myelin::bench)
add_executable(loops_google loops_google.cpp)
target_link_libraries(loops_google PRIVATE benchmark::benchmark_main)
