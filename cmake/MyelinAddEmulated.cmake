#[[
myelin_add_emulated(<name> TARGET <program> [ARGS <arg>...] [GPU <model>] [CONTRACT <file>]
                    [LABELS <label>...])

Adds the test gate.<name>.emulated, which runs a CUDA program with no GPU. Under MYELIN_AGAINST it
compares what its kernels do with the base's.
#]]
function(myelin_add_emulated name)
  _myelin_parse(myelin_add_emulated "" "TARGET;GPU;CONTRACT" "ARGS;LABELS")
  if(NOT has_TARGET)
    message(FATAL_ERROR "${call}: TARGET is missing")
  elseif(NOT TARGET "${arg_TARGET}")
    message(FATAL_ERROR "${call}: there is no target '${arg_TARGET}'; create it before this call")
  endif()
  get_property(type TARGET ${arg_TARGET} PROPERTY TYPE)
  if(NOT type STREQUAL "EXECUTABLE")
    message(FATAL_ERROR "${call}: the target '${arg_TARGET}' is not a program")
  endif()

  # The user's words reach the contract as definitions, so that YAML never reads them.
  set(defines "")
  _myelin_quote(defines "PROGRAM=$<TARGET_FILE:${arg_TARGET}>" "FOLDER=${CMAKE_CURRENT_BINARY_DIR}")
  set(text "version: 1\ngates:\n  emulated:\n    kind: emulated\n    folder: \${FOLDER}\n")
  string(APPEND text "    command:\n    - \${PROGRAM}\n")
  foreach(word IN LISTS at_ARGS)
    _myelin_quote(defines "${word}=${${word}}")
    string(APPEND text "    - \${${word}}\n")
  endforeach()
  if(has_CONTRACT)
    _myelin_absolute(arg_CONTRACT "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
  foreach(keyword IN ITEMS GPU CONTRACT)
    if(has_${keyword})
      string(TOLOWER ${keyword} key)
      _myelin_quote(defines "${keyword}=${arg_${keyword}}")
      string(APPEND text "    ${key}: \${${keyword}}\n")
    endif()
  endforeach()
  set(contract "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/myelin/${name}.yaml")
  file(CONFIGURE OUTPUT "${contract}" @ONLY CONTENT "${text}")
  cmake_language(EVAL CODE
    "myelin_add_gates(${name} CONTRACT \"\${contract}\" DEFINE ${defines} LABELS \${arg_LABELS})")
  cmake_language(EVAL CODE
    "cmake_language(DEFER DIRECTORY \"\${CMAKE_SOURCE_DIR}\" CALL _myelin_add_lines ${arg_TARGET})")
endfunction()

# Runs at the end of the top directory. Line information changes no instruction.
function(_myelin_add_lines target)
  _myelin_linked_targets(linked ${target})
  foreach(part IN LISTS linked)
    get_property(type TARGET ${part} PROPERTY TYPE)
    if(type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
      set_property(TARGET ${part} APPEND PROPERTY COMPILE_OPTIONS
        "$<$<AND:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,$<NOT:$<CONFIG:Debug>>>:-lineinfo>")
    endif()
  endforeach()
endfunction()
