# Read by ctest as it starts, not by CMake. An error here would stop unrelated tests, so whatever
# goes wrong becomes a failing test.

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

function(_myelin_include_gates name stem config)
  string(TOLOWER "${config}" config)
  if(EXISTS "${stem}-${config}.cmake")
    include("${stem}-${config}.cmake")
  else()
    add_test("gate.${name}.needs-a-configuration" "pass -C <config> to ctest")
    set_tests_properties("gate.${name}.needs-a-configuration" PROPERTIES LABELS gate)
  endif()
endfunction()

# Called by the code that `myelin ctest-gates` prints.
function(_myelin_add_gate_test gate needs_device builds_base)
  set(test "gate.${name}.${gate}")
  cmake_language(EVAL CODE
    "add_test(\"\${test}\" \"\${runner}\" ${arguments} -- \"\${contract}\" \"\${gate}\")")
  set(labels gate ${labels})
  if(needs_device)
    list(APPEND labels gpu)
    set_tests_properties("${test}" PROPERTIES RESOURCE_LOCK myelin-gpu)
  endif()
  if(builds_base)
    set_tests_properties("${test}" PROPERTIES TIMEOUT 86400)
  endif()
  set_tests_properties("${test}" PROPERTIES
    LABELS "${labels}" FIXTURES_REQUIRED myelin SKIP_RETURN_CODE 77)
  if(ptxas AND "$ENV{MYELIN_PTXAS}" STREQUAL "")
    set_tests_properties("${test}" PROPERTIES ENVIRONMENT "MYELIN_PTXAS=${ptxas}")
  endif()
endfunction()

function(_myelin_discover_gates name runner contract ptxas labels arguments)
  execute_process(COMMAND "${runner}" ctest-gates -- "${contract}"
                  RESULT_VARIABLE result OUTPUT_VARIABLE calls ERROR_QUIET)
  if(result STREQUAL "0")
    cmake_language(EVAL CODE "${calls}")
  else()
    # These fail with the contract's error. There are two, so that neither `-L gpu` nor `-LE gpu`
    # can miss it.
    _myelin_add_gate_test(contract OFF OFF)
    _myelin_add_gate_test(contract-gpu ON OFF)
  endif()
endfunction()

cmake_policy(POP)
