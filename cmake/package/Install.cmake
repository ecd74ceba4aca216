# The relocatable install tree, the same package in the build tree, and the .deb and .tar.gz.

# Plain lib/, where find_package() looks on every distribution.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries are installed")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Myelin")

if(MYELIN_RUNNER)
  message(FATAL_ERROR "With MYELIN_RUNNER there is no runner to install; set MYELIN_INSTALL to OFF")
endif()

install(TARGETS myelin_runner myelin_bench myelin_harness EXPORT MyelinTargets
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT MyelinTargets NAMESPACE Myelin:: DESTINATION "${package_folder}")
export(EXPORT MyelinTargets NAMESPACE Myelin:: FILE "${PROJECT_BINARY_DIR}/MyelinTargets.cmake")

write_basic_package_version_file("${PROJECT_BINARY_DIR}/MyelinConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)
file(GLOB modules CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/cmake/*.cmake")
list(APPEND modules "${CMAKE_CURRENT_LIST_DIR}/MyelinConfig.cmake")
foreach(module IN LISTS modules)
  configure_file("${module}" "${PROJECT_BINARY_DIR}" COPYONLY)
endforeach()
install(FILES ${modules} "${PROJECT_BINARY_DIR}/MyelinConfigVersion.cmake"
        DESTINATION "${package_folder}")
file(RELATIVE_PATH to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
string(REGEX REPLACE "/$" "" to_prefix "${to_prefix}")
configure_file("${CMAKE_CURRENT_LIST_DIR}/myelin.pc.in" "${PROJECT_BINARY_DIR}/myelin.pc" @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/myelin.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
# The runner shows this folder to a project's own build line, which must find nothing else by it.
install(FILES "${PROJECT_BINARY_DIR}/myelin.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/myelin")
install(FILES src/harness/include/myelin.h TYPE INCLUDE)
install(FILES contracts/schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/myelin")
install(FILES LICENSE README.md CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/myelin")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/myelin" PATTERN myelin.1 EXCLUDE)
install(FILES docs/myelin.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES src/cli/completion.bash RENAME myelin
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_NAME myelin)
  set(CPACK_PACKAGE_CONTACT "The myelin authors")
  set(CPACK_PACKAGE_FILE_NAME "myelin-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.22), git")
  include(CPack)
endif()
