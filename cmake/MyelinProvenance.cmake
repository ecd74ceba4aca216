# Makes the build write <program>.myelin.json. CMake only lists the facts, in a spec file; the
# runner turns them into the provenance file, taking the exact flags from compile_commands.json.

# The words that may name a target which <target> links. Generator expressions can't be evaluated
# yet, so every name inside one counts.
function(_myelin_named_targets result target)
  get_property(private TARGET "${target}" PROPERTY LINK_LIBRARIES)
  get_property(public TARGET "${target}" PROPERTY INTERFACE_LINK_LIBRARIES)
  get_property(sources TARGET "${target}" PROPERTY SOURCES)
  get_property(public_sources TARGET "${target}" PROPERTY INTERFACE_SOURCES)
  string(REGEX MATCHALL "TARGET_OBJECTS:[^>]+" objects "${sources};${public_sources}")
  string(REGEX MATCHALL "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*" names
         "${private};${public};${objects}")
  set(${result} "${names}" PARENT_SCOPE)
endfunction()

# The targets of this project that <target> is built from, itself first.
function(_myelin_linked_targets result target)
  set(found "")
  set(pending "${target}")
  while(NOT pending STREQUAL "")
    list(POP_FRONT pending candidate)
    if(NOT TARGET "${candidate}")
      continue()
    endif()
    get_property(aliased TARGET "${candidate}" PROPERTY ALIASED_TARGET)
    if(aliased)
      set(candidate "${aliased}")
    endif()
    get_property(imported TARGET "${candidate}" PROPERTY IMPORTED)
    get_property(own TARGET "${candidate}" PROPERTY MYELIN_OWN)
    if(imported OR own OR candidate IN_LIST found)
      continue()
    endif()
    list(APPEND found "${candidate}")
    _myelin_named_targets(names "${candidate}")
    list(APPEND pending ${names})
  endwhile()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Where a loop lies within its cache line can change its speed by a fifth, and any edit moves the
# code after it. No amount of sampling averages that out, so every function starts a line. With a
# section for each function and variable, a paired run can tell which of them a change touches.
function(_myelin_align_functions target)
  get_property(aligned TARGET ${target} PROPERTY MYELIN_ALIGNED)
  _myelin_benchmark_mode(mode)
  if(aligned OR NOT MYELIN_ALIGN_FUNCTIONS OR mode STREQUAL "OFF")
    return()
  endif()
  message(STATUS "myelin: aligning the functions of ${target} (MYELIN_ALIGN_FUNCTIONS)")
  set_property(TARGET ${target} PROPERTY MYELIN_ALIGNED ON)
  set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS
    "$<$<OR:$<COMPILE_LANG_AND_ID:C,GNU,Clang>,$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>>:-ffunction-sections;-fdata-sections;-falign-functions=64>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-falign-functions=64>")
endfunction()

# Runs at the end of the top directory, when every target and link is known.
function(_myelin_write_spec target spec)
  get_property(text TARGET ${target} PROPERTY MYELIN_SPEC)
  _myelin_linked_targets(linked ${target})
  set(role program)
  foreach(part IN LISTS linked)
    get_property(type TARGET ${part} PROPERTY TYPE)
    if(role STREQUAL "program")
      get_property(options TARGET ${part} PROPERTY LINK_OPTIONS)
      get_property(flags TARGET ${part} PROPERTY LINK_FLAGS)
    else()
      get_property(options TARGET ${part} PROPERTY INTERFACE_LINK_OPTIONS)
      set(flags "")
    endif()
    string(GENEX_STRIP "${options};${flags}" options)
    string(REPLACE "LINKER:" "-Wl," options "${options}")
    string(REGEX REPLACE "SHELL:|;" " " options "${options}")
    string(APPEND text "link_flags=${options}\n")
    if(type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
      _myelin_align_functions(${part})
      set_property(TARGET ${part} PROPERTY EXPORT_COMPILE_COMMANDS ON)
      string(APPEND text "${role}_object=$<JOIN:$<TARGET_OBJECTS:${part}>,\n${role}_object=>\n")
    endif()
    if(type STREQUAL "SHARED_LIBRARY")
      string(APPEND text "shared_library=$<TARGET_FILE_NAME:${part}>\n")
    endif()
    set(role library)
  endforeach()
  file(GENERATE OUTPUT "${spec}" CONTENT "${text}")
endfunction()

function(_myelin_describe_compilers result)
  set(text "")
  set(triple "")
  foreach(language IN ITEMS C CXX CUDA Fortran ASM)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    string(APPEND text
      "compiler_${language}=${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}\n")
    if(NOT triple AND CMAKE_${language}_COMPILER_TARGET)
      set(triple "${CMAKE_${language}_COMPILER_TARGET}")
    elseif(NOT triple AND language MATCHES "^(C|CXX)$")
      execute_process(COMMAND "${CMAKE_${language}_COMPILER}" -dumpmachine
                      OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    endif()
  endforeach()
  if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    string(APPEND text "nvcc=${CMAKE_CUDA_COMPILER_VERSION}\n")
  endif()
  set(${result} "${text}target_triple=${triple}\n" PARENT_SCOPE)
endfunction()

# Further arguments are feature tags. Several benchmarks may share one program.
function(_myelin_add_provenance target)
  get_property(known TARGET ${target} PROPERTY MYELIN_SPEC SET)
  foreach(feature IN LISTS ARGN)
    set_property(TARGET ${target} APPEND_STRING PROPERTY MYELIN_SPEC
                 "feature=$<JOIN:${feature},\nfeature=>\n")
  endforeach()
  if(known)
    return()
  endif()

  _myelin_describe_compilers(text)
  string(APPEND text
    "program=$<TARGET_FILE:${target}>\nbuild_type=$<CONFIG>\nproject_version=${PROJECT_VERSION}\n"
    "project_dir=${PROJECT_SOURCE_DIR}\nsource_dir=${CMAKE_SOURCE_DIR}\n"
    "build_dir=${CMAKE_BINARY_DIR}\nlink_flags=${CMAKE_EXE_LINKER_FLAGS}\n")
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER "${config}" upper)
    string(REPLACE "," "$<COMMA>" flags "${CMAKE_EXE_LINKER_FLAGS_${upper}}")
    string(APPEND text "link_flags=$<$<CONFIG:${config}>:${flags}>\n")
  endforeach()
  set_property(TARGET ${target} APPEND_STRING PROPERTY MYELIN_SPEC "${text}")

  set(spec "${CMAKE_BINARY_DIR}/CMakeFiles/myelin/${target}-$<CONFIG>.spec")
  set(code "")
  _myelin_quote(code DIRECTORY "${CMAKE_BINARY_DIR}" CALL _myelin_write_spec ${target} "${spec}")
  cmake_language(EVAL CODE "cmake_language(DEFER ${code})")

  # A commit changes no input of the build, so a target that always runs has to notice it.
  get_property(home TARGET ${target} PROPERTY BINARY_DIR)
  get_property(excluded TARGET ${target} PROPERTY EXCLUDE_FROM_ALL)
  set(stamp COMMAND Myelin::myelin cmake-stamp "${spec}" VERBATIM)
  if(home STREQUAL CMAKE_CURRENT_BINARY_DIR AND NOT excluded)
    # After the program, so that a failed build leaves the old program its old provenance.
    add_custom_command(TARGET ${target} POST_BUILD ${stamp})
  else()
    # CMake allows no build step on another directory's target.
    add_custom_target(myelin-prestamp-${target} ${stamp})
    add_dependencies(${target} myelin-prestamp-${target})
  endif()
  if(NOT excluded)
    add_custom_target(myelin-stamp-${target} ALL ${stamp})
    add_dependencies(myelin-stamp-${target} ${target})
  endif()
endfunction()
