function(_myelin_configure target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF UNITY_BUILD OFF
    INTERPROCEDURAL_OPTIMIZATION OFF MYELIN_OWN ON)
  target_include_directories(${target} BEFORE PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE MYELIN_VERSION="${PROJECT_VERSION}")
  # NaN stands for "unknown", so a parent project's -ffast-math must not reach this code.
  target_compile_options(${target} PRIVATE -fno-fast-math)
  if(NOT PROJECT_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE -w)
  else()
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${MYELIN_WERROR}>:-Werror>)
  endif()
endfunction()

function(_myelin_sources result)
  list(TRANSFORM ARGN APPEND "/*.c")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${result} "${sources}" PARENT_SCOPE)
endfunction()

_myelin_sources(harness_sources harness harness/common)
list(FILTER harness_sources EXCLUDE REGEX "/main\\.c$")
add_library(myelin_harness STATIC ${harness_sources} os/thread.c)
target_include_directories(myelin_harness PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/harness/include>")
add_library(myelin_bench STATIC harness/main.c)
target_link_libraries(myelin_bench PUBLIC myelin_harness)
set_target_properties(myelin_harness myelin_bench PROPERTIES POSITION_INDEPENDENT_CODE ON)

foreach(part IN ITEMS harness bench)
  _myelin_configure(myelin_${part})
  set_target_properties(myelin_${part} PROPERTIES EXPORT_NAME ${part})
endforeach()
add_library(Myelin::bench ALIAS myelin_bench)
add_library(Myelin::harness ALIAS myelin_harness)

if(MYELIN_RUNNER)
  if(NOT EXISTS "${MYELIN_RUNNER}")
    message(FATAL_ERROR "MYELIN_RUNNER: there is no file ${MYELIN_RUNNER}")
  endif()
  add_executable(Myelin::myelin IMPORTED GLOBAL)
  set_target_properties(Myelin::myelin PROPERTIES
    IMPORTED_LOCATION "${MYELIN_RUNNER}" CROSSCOMPILING_EMULATOR "")
  return()
endif()

set(MYELIN_LIBRARY_FOLDER "" CACHE PATH
    "A folder with the headers and libraries of libyaml, cJSON and zlib, to use without pkg-config")
find_package(PkgConfig QUIET)
if(MYELIN_LIBRARY_FOLDER)
  add_library(PkgConfig::MYELIN_LIBRARIES INTERFACE IMPORTED GLOBAL)
  target_include_directories(PkgConfig::MYELIN_LIBRARIES INTERFACE "${MYELIN_LIBRARY_FOLDER}")
  target_link_directories(PkgConfig::MYELIN_LIBRARIES INTERFACE "${MYELIN_LIBRARY_FOLDER}")
  target_link_libraries(PkgConfig::MYELIN_LIBRARIES INTERFACE yaml cjson z)
elseif(PKG_CONFIG_FOUND)
  pkg_check_modules(MYELIN_LIBRARIES QUIET IMPORTED_TARGET GLOBAL yaml-0.1 libcjson zlib)
endif()
if(NOT TARGET PkgConfig::MYELIN_LIBRARIES)
  message(FATAL_ERROR "myelin needs pkg-config, libyaml, cJSON and zlib. On Debian or Ubuntu:\n"
                      "  apt-get install pkg-config libyaml-dev libcjson-dev zlib1g-dev")
endif()

_myelin_sources(core_sources harness/common util os object contract results judge project history
                measure measure/* explain gpu/* emulator report plan)
add_library(myelin_core STATIC ${core_sources})

# The runner carries these libraries inside itself. They are built with none of the project's flags,
# as a sanitizer or -static would keep them from loading into other programs.
function(_myelin_preload name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FLAGS")
  _myelin_sources(sources ${folder})
  if(PROJECT_IS_TOP_LEVEL)
    add_library(myelin_${name}_warnings OBJECT ${sources})
    _myelin_configure(myelin_${name}_warnings)
  endif()
  list(APPEND sources ${arg_UNPARSED_ARGUMENTS})
  list(TRANSFORM folder APPEND "/*.h")
  file(GLOB headers harness/common/*.h harness/*.h emulator/wire.h emulator/numbers.h ${folder})
  set(library "${CMAKE_CURRENT_BINARY_DIR}/myelin-${name}.so")
  separate_arguments(compiler_words UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1}")
  if(CMAKE_SYSROOT)
    list(APPEND compiler_words "--sysroot=${CMAKE_SYSROOT}")
  endif()
  add_custom_command(OUTPUT "${library}"
    COMMAND "${CMAKE_C_COMPILER}" ${compiler_words} -std=c11 -D_GNU_SOURCE -O2 -fno-builtin -fPIC -shared -s
            -fvisibility=hidden -static-libgcc -Wl,-z,now -I. ${sources} ${arg_FLAGS} -o "${library}"
    DEPENDS ${sources} ${headers} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
  target_sources(myelin_core PRIVATE "${library}")
  set_property(SOURCE os/preload.c APPEND PROPERTY OBJECT_DEPENDS "${library}")
endfunction()
_myelin_preload(counter harness/preload harness/counting.c harness/callgrind.c harness/common/number.c)
_myelin_preload(sampler os/sampler)
_myelin_preload(cuda "emulator/runtime;os/redirect" emulator/numbers.c
                FLAGS -pthread -lm -Wl,-z,initfirst,-Bsymbolic,-soname,libcuda.so.1)
set_source_files_properties(os/preload.c PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}" COMPILE_OPTIONS -fno-lto)

_myelin_harnesses(harnesses)
list(TRANSFORM harnesses REPLACE "(.+)" "DRIVER(\\1)")
list(JOIN harnesses "" harnesses)
set_source_files_properties(measure/drivers/table.c PROPERTIES COMPILE_DEFINITIONS "DRIVERS=${harnesses}")
# These must reach the machine's peak in any type of build.
set_source_files_properties(gpu/calibrate/peak_kernels.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")
# Likewise the interpreter, which also has to round as it is told to, and never fuse.
file(GLOB interpreter emulator/*.c)
set_source_files_properties(${interpreter} PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=off;-fno-strict-aliasing")
set_property(SOURCE emulator/reals.c emulator/moves.c emulator/numbers.c APPEND PROPERTY COMPILE_OPTIONS -frounding-math)
target_link_libraries(myelin_core PUBLIC PkgConfig::MYELIN_LIBRARIES m pthread ${CMAKE_DL_LIBS})

_myelin_sources(cli_sources cli)
add_executable(myelin_runner ${cli_sources})
target_link_libraries(myelin_runner PRIVATE myelin_core)
set_target_properties(myelin_runner PROPERTIES
  OUTPUT_NAME myelin RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

_myelin_configure(myelin_core)
_myelin_configure(myelin_runner)
set_target_properties(myelin_runner PROPERTIES EXPORT_NAME myelin)
add_executable(Myelin::myelin ALIAS myelin_runner)
