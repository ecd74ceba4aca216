#[[
myelin_add_gates(<name> CONTRACT <file> [DEFINE <KEY=value>...] [LABELS <label>...])

Adds the test gate.<name>.<gate>, labelled `gate`, for each gate of the contract; one that needs a
device is labelled `gpu` too. The gates are found when ctest starts, so an edit of the contract
needs no new configuration.
#]]
function(myelin_add_gates name)
  _myelin_parse(myelin_add_gates "" "CONTRACT" "DEFINE;LABELS")
  if(NOT has_CONTRACT)
    message(FATAL_ERROR "${call}: CONTRACT is missing")
  endif()
  _myelin_claim_name(GATES "set of gates")
  _myelin_is_supported(supported)
  if(NOT supported)
    return()
  endif()
  _myelin_enable_testing()
  _myelin_prepare_tests()
  _myelin_results_folder(results)
  _myelin_absolute(arg_CONTRACT "${CMAKE_CURRENT_SOURCE_DIR}")
  _myelin_record_gates()
  _myelin_find_nvcc(nvcc)
  cmake_path(REPLACE_FILENAME nvcc ptxas OUTPUT_VARIABLE ptxas)
  if(NOT nvcc OR NOT EXISTS "${ptxas}")
    set(ptxas "")
  endif()

  # Brackets, not quotes: generator expressions are expanded after this text is made.
  set(arguments "")
  _myelin_bracket(arguments check --name "${name}" --results "${results}"
                  --cmake-build "${CMAKE_BINARY_DIR}" --cmake-config "+$<CONFIG>")
  _myelin_quote_defines(arguments _myelin_bracket)
  set(settings "")
  _myelin_bracket(settings "${name}" "$<TARGET_FILE:Myelin::myelin>" "${arg_CONTRACT}" "${ptxas}"
                  "${arg_LABELS}")
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/myelin/gates-${name}")
  file(GENERATE OUTPUT "${stem}-$<LOWER_CASE:$<CONFIG>>.cmake" CONTENT
       "_myelin_discover_gates(${settings} [=========[${arguments}]=========])\n")

  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(config "\"\${CTEST_CONFIGURATION_TYPE}\"")
  if(NOT multi_config)
    set(config "[=[${CMAKE_BUILD_TYPE}]=]")
  endif()
  file(WRITE "${stem}.cmake"
       "include([=[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/MyelinDiscoverGates.cmake]=])\n"
       "_myelin_include_gates([=[${name}]=] [=[${stem}]=] ${config})\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${stem}.cmake")
endfunction()
