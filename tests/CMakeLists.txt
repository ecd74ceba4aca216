find_package(PkgConfig REQUIRED)
pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
set(CMAKE_C_STANDARD 11)
add_compile_definitions(_GNU_SOURCE)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE unit "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(unit_tests PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" FAKES_DIR="${CMAKE_CURRENT_BINARY_DIR}/fakes")
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE myelin_core transformer PkgConfig::CRITERION)

add_subdirectory(fakes)
add_subdirectory(fuzz)
add_subdirectory(headers)

find_package(Threads REQUIRED)
foreach(program IN ITEMS gpu_habits local on_gpu steady twofaced unruly)
  add_executable(${program} programs/${program}.c)
  target_link_libraries(${program} PRIVATE Myelin::bench Threads::Threads)
endforeach()

add_executable(answers programs/answers.c)
target_include_directories(answers PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(answers PRIVATE myelin_core)

enable_language(CXX)
find_package(benchmark REQUIRED)
add_executable(google programs/google.cpp)
target_link_libraries(google PRIVATE benchmark::benchmark)

# Without these two options, Criterion lets a leak or an UBSan finding pass.
set(environment
  "ASAN_OPTIONS=abort_on_error=1" "UBSAN_OPTIONS=halt_on_error=1"
  "MYELIN=$<TARGET_FILE:Myelin::myelin>" "PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}"
  "BUILD=${PROJECT_BINARY_DIR}")

add_test(NAME unit COMMAND unit_tests)
set_tests_properties(unit PROPERTIES LABELS unit ENVIRONMENT "${environment}" TIMEOUT 600)

foreach(kind IN ITEMS cli cmake)
  file(GLOB scripts CONFIGURE_DEPENDS ${kind}/*.sh)
  foreach(script IN LISTS scripts)
    get_filename_component(topic "${script}" NAME_WE)
    add_test(NAME ${kind}.${topic} COMMAND bash "${script}")
    set_tests_properties(${kind}.${topic} PROPERTIES
      LABELS ${kind} ENVIRONMENT "${environment}" TIMEOUT 900 SKIP_RETURN_CODE 77)
  endforeach()
endforeach()
