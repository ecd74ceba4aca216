include("${CMAKE_CURRENT_LIST_DIR}/MyelinTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Myelin.cmake")
