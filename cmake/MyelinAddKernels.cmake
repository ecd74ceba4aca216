#[[
myelin_add_kernels(<name> TARGET <target>... [LABELS <label>...])

Adds the test gate.<name>.kernels: a `kernels` gate with its defaults, on the files that the targets
build. Under MYELIN_AGAINST it compares their kernels with the base's.
#]]
function(myelin_add_kernels name)
  _myelin_parse(myelin_add_kernels "" "" "TARGET;LABELS")
  if(NOT at_TARGET)
    message(FATAL_ERROR "${call}: TARGET is missing")
  endif()
  set(files "")
  foreach(target IN LISTS arg_TARGET)
    if(NOT TARGET "${target}")
      message(FATAL_ERROR "${call}: there is no target '${target}'; create it before this call")
    endif()
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type STREQUAL "OBJECT_LIBRARY")
      list(APPEND files "$<TARGET_OBJECTS:${target}>")
    elseif(type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
      message(FATAL_ERROR "${call}: the target '${target}' builds no file of its own")
    else()
      list(APPEND files "$<TARGET_FILE:${target}>")
    endif()
  endforeach()
  set(contract "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/myelin/${name}.yaml")
  file(CONFIGURE OUTPUT "${contract}" @ONLY CONTENT [[
version: 1
gates:
  kernels: {kind: kernels, files: "${FILES}"}
]])
  myelin_add_gates(${name} CONTRACT "${contract}" DEFINE "FILES=${files}" LABELS ${arg_LABELS})
endfunction()
