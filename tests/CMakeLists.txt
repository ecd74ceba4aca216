set(CMAKE_C_STANDARD 11)
add_compile_definitions(_GNU_SOURCE)

if(NOT CMAKE_CROSSCOMPILING)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
  file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.c)
  add_executable(unit_tests ${unit_sources})
  target_include_directories(unit_tests PRIVATE unit "${PROJECT_SOURCE_DIR}/src")
  target_compile_definitions(unit_tests PRIVATE
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" FAKES_DIR="${CMAKE_CURRENT_BINARY_DIR}/fakes")
  target_compile_options(unit_tests PRIVATE -O0)
  target_link_libraries(unit_tests PRIVATE myelin_core transformer PkgConfig::CRITERION)
  add_subdirectory(headers)
endif()

add_subdirectory(fakes)
add_subdirectory(fuzz)

enable_language(CXX)
find_package(Threads REQUIRED)
foreach(program IN ITEMS gpu_habits habits local on_gpu steady twofaced unruly)
  add_executable(${program} programs/${program}.c)
  target_link_libraries(${program} PRIVATE Myelin::bench Threads::Threads)
endforeach()

# A sanitizer would keep it from loading into other programs.
add_library(runner_clock MODULE programs/runner_clock.c)
target_compile_options(runner_clock PRIVATE -fno-sanitize=all)
target_link_options(runner_clock PRIVATE -fno-sanitize=all)

# The harness and its main with no sanitizer, for programs that the tests build themselves.
add_library(plain_harness STATIC)
foreach(part IN ITEMS myelin_harness myelin_bench)
  get_target_property(sources ${part} SOURCES)
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/src/" REGEX "^[^/]")
  target_sources(plain_harness PRIVATE ${sources})
endforeach()
target_include_directories(plain_harness PRIVATE $<TARGET_PROPERTY:myelin_harness,INCLUDE_DIRECTORIES>)
target_compile_options(plain_harness PRIVATE -O1 -fno-sanitize=all)
set_target_properties(plain_harness PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF)

# The tests build these themselves; this is for the linter.
add_library(counted OBJECT programs/counted.c programs/counted_google.cpp programs/culprits_google.cpp fakes/events.c)
target_link_libraries(counted PRIVATE Myelin::harness)

add_executable(culprits programs/culprits.c programs/culprits_cases.c)
target_link_libraries(culprits PRIVATE Myelin::harness Threads::Threads)

add_executable(answers programs/answers.c)
target_include_directories(answers PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(answers PRIVATE myelin_core)

find_package(benchmark REQUIRED)
foreach(program IN ITEMS google google_odd google_sides)
  add_executable(${program} programs/${program}.cpp)
  target_link_libraries(${program} PRIVATE benchmark::benchmark)
endforeach()

find_package(Catch2 REQUIRED)
add_executable(catch2 programs/catch2.cpp)
target_link_libraries(catch2 PRIVATE Catch2::Catch2$<$<VERSION_GREATER_EQUAL:${Catch2_VERSION},3>:WithMain>)
target_compile_options(catch2 PRIVATE -O0 -fno-sanitize=all)

set_property(TARGET catch2 culprits google google_odd google_sides gpu_habits habits on_gpu steady twofaced
  APPEND PROPERTY COMPILE_DEFINITIONS SCRIPTED_CLOCK)

# Without these two options, Criterion lets a leak or an UBSan finding pass.
set(environment
  "ASAN_OPTIONS=abort_on_error=1" "UBSAN_OPTIONS=halt_on_error=1"
  "MYELIN=$<TARGET_FILE:Myelin::myelin>" "PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}"
  "BUILD=${PROJECT_BINARY_DIR}")

# Sets `result` to the lines of `file` that match, and has CMake look again when the file changes.
function(lines_matching result file pattern)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(STRINGS "${file}" lines REGEX "${pattern}")
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

# A suite of unit tests is a test. One that ran nothing fails.
foreach(source IN LISTS unit_sources)
  lines_matching(lines "${source}" "^Test\\(")
  list(TRANSFORM lines REPLACE "^Test\\(([a-z_0-9]+),.*" "\\1")
  list(APPEND suites ${lines})
endforeach()
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  add_test(NAME unit.${suite} COMMAND unit_tests --filter "${suite}/*")
  set_tests_properties(unit.${suite} PROPERTIES
    LABELS unit ENVIRONMENT "${environment}" TIMEOUT 600 FAIL_REGULAR_EXPRESSION "Tested: 0 ")
endforeach()

# So is each scenario of a script. A comment on its first line holds labels; docs/architecture.md says
# which run takes which.
foreach(kind IN ITEMS cli cmake)
  file(GLOB scripts CONFIGURE_DEPENDS ${kind}/*.sh)
  foreach(script IN LISTS scripts)
    get_filename_component(topic "${script}" NAME_WE)
    lines_matching(lines "${script}" "^test_")
    if(NOT lines)
      message(FATAL_ERROR "${script} has no function named test_*")
    endif()
    foreach(line IN LISTS lines)
      if(NOT line MATCHES "^test_([A-Za-z0-9_]+)\\(\\) {( #(( slow| plain| portable| native)+))?$")
        message(FATAL_ERROR "${script}: write a scenario's first line as 'test_name() {', not '${line}'")
      endif()
      set(test ${kind}.${topic}.${CMAKE_MATCH_1})
      separate_arguments(labels UNIX_COMMAND "${kind} ${CMAKE_MATCH_3}")
      if(kind STREQUAL "cli" AND NOT "plain" IN_LIST labels)
        list(APPEND labels sanitized)
      endif()
      add_test(NAME ${test} COMMAND bash "${script}" test_${CMAKE_MATCH_1})
      set_tests_properties(${test} PROPERTIES
        LABELS "${labels}" ENVIRONMENT "${environment}" TIMEOUT 900 SKIP_RETURN_CODE 77)
    endforeach()
  endforeach()
endforeach()
