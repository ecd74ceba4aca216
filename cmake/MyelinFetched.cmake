# Records a digest of each FetchContent declaration, as CMake understood it. A base gets the current
# build's sources of a dependency only if the two digests agree. It is also included in a base that
# does not use myelin, so it needs no other module.
get_property(_myelin_is_deferred GLOBAL PROPERTY MYELIN_RECORDS_FETCHED)
if(_myelin_is_deferred OR CMAKE_SCRIPT_MODE_FILE)
  return()
endif()
set_property(GLOBAL PROPERTY MYELIN_RECORDS_FETCHED ON)
file(COPY "${CMAKE_CURRENT_LIST_FILE}" DESTINATION "${CMAKE_BINARY_DIR}/CMakeFiles/myelin")

function(_myelin_record_fetched)
  get_cmake_property(names CACHE_VARIABLES)
  list(FILTER names INCLUDE REGEX "^FETCHCONTENT_SOURCE_DIR_.")
  list(TRANSFORM names REPLACE "^FETCHCONTENT_SOURCE_DIR_" "")
  set(text "recorded=yes\n")
  foreach(name IN LISTS names)
    string(TOLOWER "${name}" lower)
    get_property(details GLOBAL PROPERTY _FetchContent_${lower}_savedDetails)
    string(REPLACE "${FETCHCONTENT_BASE_DIR}" "<fetched>" details "${details}")
    # One that names a file of either tree, such as a patch, depends on more than its words.
    string(FIND "${details}" "${CMAKE_SOURCE_DIR}" in_source)
    string(FIND "${details}" "${CMAKE_BINARY_DIR}" in_build)
    string(SHA256 digest "${details}")
    if(details STREQUAL "" OR details MATCHES "PATCH_COMMAND" OR in_source GREATER -1 OR in_build GREATER -1)
      set(digest own)
    endif()
    # An entry that no declaration stands behind is one that a base was given and did not use.
    if(NOT details STREQUAL "" OR DEFINED CACHE{FETCHCONTENT_UPDATES_DISCONNECTED_${name}})
      string(APPEND text "${name}=${digest}\n")
    endif()
  endforeach()
  file(WRITE "${CMAKE_BINARY_DIR}/CMakeFiles/myelin/fetched.txt" "${text}")
endfunction()
cmake_language(DEFER DIRECTORY "${CMAKE_BINARY_DIR}" CALL _myelin_record_fetched)
