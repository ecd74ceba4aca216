# What all of myelin's tests share: the results folder, the two fixtures, and the build targets
# myelin-accept, myelin-report and myelin-budgets.

function(_myelin_is_supported result)
  set(${result} TRUE PARENT_SCOPE)
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set(${result} FALSE PARENT_SCOPE)
    message(STATUS "myelin runs on Linux, not ${CMAKE_SYSTEM_NAME}: it registers nothing")
  endif()
endfunction()

function(_myelin_results_folder result)
  set(folder "${CMAKE_BINARY_DIR}/myelin-results")
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    string(APPEND folder "/$<CONFIG>")
  endif()
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

# ctest finds a test only if testing is on in every directory above it, and passes when it finds
# none. Those directories are all still being processed, so each can be told to turn it on.
function(_myelin_enable_testing)
  set(directory "${CMAKE_CURRENT_BINARY_DIR}")
  while(directory)
    cmake_language(DEFER DIRECTORY "${directory}" CALL enable_testing)
    get_directory_property(directory DIRECTORY "${directory}" PARENT_DIRECTORY)
  endwhile()
endfunction()

function(_myelin_prepare_tests)
  if(TARGET myelin-accept)
    return()
  endif()
  _myelin_results_folder(results)
  add_test(NAME myelin.begin COMMAND Myelin::myelin ctest-begin "${results}"
           --cmake-build "${CMAKE_BINARY_DIR}" --cmake-config "+$<CONFIG>")
  add_test(NAME myelin.report COMMAND Myelin::myelin ctest-end "${results}"
           --cmake-build "${CMAKE_BINARY_DIR}" --cmake-config "+$<CONFIG>")
  # It builds the base of a paired run, which can take as long as the project does.
  set_tests_properties(myelin.begin PROPERTIES FIXTURES_SETUP myelin TIMEOUT 86400)
  set_tests_properties(myelin.report PROPERTIES FIXTURES_CLEANUP myelin)
  add_custom_target(myelin-accept COMMAND Myelin::myelin accept "${results}" VERBATIM USES_TERMINAL)
  add_custom_target(myelin-report COMMAND Myelin::myelin report "${results}" VERBATIM USES_TERMINAL)
  add_custom_target(myelin-budgets COMMAND Myelin::myelin cmake-budgets
                    --cmake-build "${CMAKE_BINARY_DIR}" --cmake-config "+$<CONFIG>"
                    VERBATIM USES_TERMINAL)
endfunction()

# With a resource spec a GPU benchmark takes one device, and without one it stays RUN_SERIAL. Only
# ctest knows which, so a script decides. It hangs on a sub-directory, because ctest reads those
# after the tests of this one.
function(_myelin_share_out_gpus test)
  set_tests_properties(${test} PROPERTIES RESOURCE_GROUPS gpus:1)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/myelin/${test}")
  file(CONFIGURE OUTPUT "${folder}/share.cmake" @ONLY CONTENT [[
file(STRINGS /proc/self/cmdline _myelin_spec REGEX "^--resource-spec-file")
if(_myelin_spec OR CTEST_RESOURCE_SPEC_FILE)
  set_tests_properties(@test@ PROPERTIES RUN_SERIAL OFF)
endif()
]])
  file(CONFIGURE OUTPUT "${folder}/CMakeLists.txt" @ONLY CONTENT [[
enable_testing()
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_SOURCE_DIR}/share.cmake")
]])
  add_subdirectory("${folder}" "${folder}/tests")
endfunction()
