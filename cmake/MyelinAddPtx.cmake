#[[
myelin_add_ptx(<name> {SOURCES <file.cu>... [LIBRARIES <lib>...] | TARGET <CUDA target>}
    ARCHITECTURE <sm_XX> [OPTIONS <nvcc flag>...])

Adds the target <name>, which compiles each CUDA source to PTX, and sets <name>_PTX to the files.
TARGET takes the CUDA sources that the target has now, with its includes, definitions and options.
With no nvcc, <name>_PTX is MYELIN-NO-TOOLKIT, and a gate that is given that value skips.
#]]
function(myelin_add_ptx name)
  _myelin_parse(myelin_add_ptx "" "TARGET;ARCHITECTURE" "SOURCES;LIBRARIES;OPTIONS")
  if(has_SOURCES STREQUAL has_TARGET OR "${at_SOURCES}${at_TARGET}" STREQUAL "")
    message(FATAL_ERROR "${call}: give exactly one of SOURCES and TARGET, with a value")
  elseif(has_LIBRARIES AND has_TARGET)
    message(FATAL_ERROR "${call}: LIBRARIES goes only with SOURCES")
  elseif(NOT arg_ARCHITECTURE MATCHES "^sm_[0-9][0-9]+[a-z]?$")
    message(FATAL_ERROR "${call}: ARCHITECTURE needs a value such as sm_90, not '${arg_ARCHITECTURE}'")
  endif()
  _myelin_is_supported(supported)
  _myelin_find_nvcc(nvcc)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT supported OR NOT nvcc OR (has_TARGET AND NOT "CUDA" IN_LIST languages))
    message(STATUS "${call}: there is no CUDA compiler, so gates on this PTX will skip")
    add_custom_target(${name})
    set(${name}_PTX MYELIN-NO-TOOLKIT PARENT_SCOPE)
    return()
  endif()

  set(sources "")
  if(has_TARGET)
    _myelin_cuda_sources(sources "${arg_TARGET}")
  endif()
  foreach(source IN LISTS arg_SOURCES)
    _myelin_absolute(source "${CMAKE_CURRENT_SOURCE_DIR}")
    list(APPEND sources "${source}")
  endforeach()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx")
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    string(APPEND folder "/$<CONFIG>")
  endif()

  set(files "")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM LAST_ONLY stem)
    list(LENGTH files index)
    set(file "${folder}/${stem}.ptx")
    if(file IN_LIST files)
      set(file "${folder}/${stem}-${index}.ptx")
    endif()
    list(APPEND files "${file}")
  endforeach()
  set(${name}_PTX "${files}" PARENT_SCOPE)

  # ptxas takes flags that leave no trace in the PTX, so nvcc's command line is kept beside it.
  set(recorder "${CMAKE_BINARY_DIR}/CMakeFiles/myelin/record-command.sh")
  file(CONFIGURE OUTPUT "${recorder}" @ONLY CONTENT [[
set -f
for word; do [ "$last" != -o ] || output=$word; last=$word; done
printf '%s\n' $NVCC_PREPEND_FLAGS "$@" $NVCC_APPEND_FLAGS >"$output.command" && exec "$@"
]])
  if(has_TARGET)
    _myelin_ptx_beside("${arg_TARGET}")
  else()
    _myelin_ptx_targets()
  endif()
endfunction()

# The target's folder may have flags of its own, and be the only one that enables CUDA.
function(_myelin_ptx_beside target)
  get_property(built TARGET ${target} PROPERTY BINARY_DIR)
  foreach(config IN ITEMS "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
    string(TOUPPER "CMAKE_CUDA_FLAGS_${config}" variable)
    string(REGEX REPLACE "_$" "" variable "${variable}")
    get_directory_property(${variable} DIRECTORY "${built}" DEFINITION ${variable})
  endforeach()
  if(built STREQUAL CMAKE_CURRENT_BINARY_DIR)
    _myelin_ptx_targets()
    return()
  endif()
  set(inner "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/myelin/${name}.ptx")
  file(CONFIGURE OUTPUT "${inner}/CMakeLists.txt" @ONLY CONTENT [[
if(NOT CMAKE_CUDA_COMPILER_LOADED)
  enable_language(CUDA)
endif()
_myelin_ptx_targets()
]])
  add_subdirectory("${inner}" "${inner}/build")
endfunction()

function(_myelin_ptx_targets)
  set(index 0)
  foreach(source file IN ZIP_LISTS sources files)
    if(CMAKE_CUDA_COMPILER_LOADED)
      _myelin_ptx_by_cmake(${name}-ptx${index} "${source}" "${file}")
    else()
      _myelin_ptx_by_nvcc(${name}-ptx${index} "${source}" "${file}")
    endif()
    math(EXPR index "${index} + 1")
  endforeach()
  add_custom_target(${name} ALL DEPENDS ${files})
endfunction()

function(_myelin_find_nvcc result)
  if(CMAKE_CUDA_COMPILER)
    set(${result} "${CMAKE_CUDA_COMPILER}" PARENT_SCOPE)
    return()
  endif()
  # Not in the system's default places: a toolkit that is not on PATH is not meant to be used.
  find_program(MYELIN_NVCC nvcc HINTS "${CUDAToolkit_ROOT}" ENV CUDA_HOME ENV CUDA_PATH
               PATH_SUFFIXES bin NO_CMAKE_SYSTEM_PATH DOC "The nvcc that myelin_add_ptx() uses")
  set(${result} "${MYELIN_NVCC}" PARENT_SCOPE)
endfunction()

function(_myelin_cuda_sources result target)
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "${call}: there is no target '${target}'; create it before this call")
  endif()
  get_property(home TARGET ${target} PROPERTY SOURCE_DIR)
  get_property(built TARGET ${target} PROPERTY BINARY_DIR)
  get_property(all TARGET ${target} PROPERTY SOURCES)
  string(GENEX_STRIP "${all}" all)
  set(found "")
  foreach(source IN LISTS all)
    if(EXISTS "${home}/${source}")
      _myelin_absolute(source "${home}")
    else()
      _myelin_absolute(source "${built}")
    endif()
    get_property(language SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY LANGUAGE)
    if(language STREQUAL "CUDA" OR source MATCHES "\\.cu$")
      list(APPEND found "${source}")
    endif()
  endforeach()
  if(NOT found)
    message(FATAL_ERROR "${call}: the target '${target}' has no CUDA source")
  endif()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

function(_myelin_inherit_cuda part target source)
  get_property(home TARGET ${target} PROPERTY SOURCE_DIR)
  foreach(property IN ITEMS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set(own "")
    if(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
      get_property(own SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY ${property})
    endif()
    set(inherited "$<TARGET_PROPERTY:${target},${property}>")
    if(property STREQUAL "COMPILE_OPTIONS")
      # nvcc writes PTX for one architecture only.
      set(inherited "$<FILTER:${inherited},EXCLUDE,^(SHELL:)?(--?(gencode|generate-code|arch|code)|arch=|sm_|compute_)>")
    endif()
    set_property(TARGET ${part} PROPERTY ${property} "${inherited}" ${own})
  endforeach()
  set_property(TARGET ${part} PROPERTY COMPILE_FEATURES "$<TARGET_PROPERTY:${target},COMPILE_FEATURES>")
  foreach(property IN ITEMS CUDA_STANDARD CUDA_STANDARD_REQUIRED CUDA_EXTENSIONS
                            CUDA_SEPARABLE_COMPILATION COMPILE_FLAGS)
    get_property(value TARGET ${target} PROPERTY ${property})
    if(NOT "${value}" STREQUAL "")
      set_property(TARGET ${part} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  get_property(flags SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY COMPILE_FLAGS)
  set_source_files_properties("${source}" PROPERTIES LANGUAGE CUDA COMPILE_FLAGS "${flags}")
  # For the headers and sources that are generated on its behalf.
  add_dependencies(${part} ${target})
endfunction()

# CMake's own CUDA rules give the PTX the same flags as the project's real code.
function(_myelin_ptx_by_cmake part source file)
  add_library(${part} OBJECT EXCLUDE_FROM_ALL "${source}")
  string(REGEX REPLACE "^sm_(.*)" "\\1-virtual" architecture "${arg_ARCHITECTURE}")
  set_target_properties(${part} PROPERTIES
    CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES ${architecture} INTERPROCEDURAL_OPTIMIZATION OFF)
  get_property(launcher TARGET ${part} PROPERTY CUDA_COMPILER_LAUNCHER)
  set_property(TARGET ${part} PROPERTY CUDA_COMPILER_LAUNCHER /bin/sh "${recorder}" ${launcher})
  if(has_TARGET)
    _myelin_inherit_cuda(${part} "${arg_TARGET}" "${source}")
  endif()
  target_link_libraries(${part} PRIVATE ${arg_LIBRARIES})
  if(has_OPTIONS)
    # As one SHELL: group, or CMake would drop the second of two "-Xcompiler".
    set(options "")
    foreach(variable IN LISTS at_OPTIONS)
      string(REGEX REPLACE "([\\\"])" "\\\\\\1" word "${${variable}}")
      string(APPEND options " \"${word}\"")
    endforeach()
    target_compile_options(${part} PRIVATE "SHELL:${options}")
  endif()
  add_custom_command(OUTPUT "${file}"
    COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_OBJECTS:${part}>" "${file}"
    COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_OBJECTS:${part}>.command" "${file}.command"
    DEPENDS ${part} "$<TARGET_OBJECTS:${part}>" VERBATIM)
endfunction()

# For a project that has not enabled the CUDA language.
function(_myelin_ptx_by_nvcc part source file)
  add_library(${part} INTERFACE)
  target_link_libraries(${part} INTERFACE ${arg_LIBRARIES})
  set(includes "$<TARGET_PROPERTY:${part},INTERFACE_INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${part},INTERFACE_COMPILE_DEFINITIONS>")
  # nvcc escapes the spaces in a dependency's name, but not in the target's.
  string(REPLACE " " "\\ " rule "${file}")
  add_custom_command(OUTPUT "${file}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND /bin/sh "${recorder}" "${nvcc}" -ptx "-arch=${arg_ARCHITECTURE}" ${arg_OPTIONS}
            "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
            "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
            -MD -MT "${rule}" -MF "${file}.d" "${source}" -o "${file}"
    DEPENDS "${source}" DEPFILE "${file}.d" COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
