# Defines myelin's CMake functions. find_package(Myelin) and myelin's own CMakeLists.txt include it.

include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.22)
  message(FATAL_ERROR "myelin needs CMake 3.22 or newer, and this is ${CMAKE_VERSION}")
endif()

set(MYELIN_BENCHMARKS ON CACHE STRING
    "ON, OFF (no bench.* tests) or SMOKE (one iteration a case, no timing verdict)")
set_property(CACHE MYELIN_BENCHMARKS PROPERTY STRINGS ON OFF SMOKE)

option(MYELIN_ALIGN_FUNCTIONS
       "Align the functions of benchmarks, and of the project libraries they link, to 64 bytes" ON)

# A function keeps the policies that it was defined under, whatever its caller has set.
cmake_policy(PUSH)
cmake_policy(VERSION 3.22...4.4)
include("${CMAKE_CURRENT_LIST_DIR}/MyelinArguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MyelinHarnesses.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MyelinTests.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MyelinProvenance.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MyelinRecords.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MyelinFetched.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MyelinLend.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MyelinAddBenchmark.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MyelinAddGates.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MyelinAddPtx.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MyelinAddKernels.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MyelinAddEmulated.cmake")
_myelin_start_records()
cmake_policy(POP)
