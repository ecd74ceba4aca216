# An overlay port of the checkout that it lies in. libyaml, cJSON and zlib are the system's.
# vcpkg's cache goes by the port's files, so it keeps the first build of each version.
get_filename_component(source "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

# The harness is timed with your code, so it is optimised in every configuration.
set(VCPKG_BUILD_TYPE release)
set(VCPKG_POLICY_MISMATCHED_NUMBER_OF_BINARIES enabled)
vcpkg_cmake_configure(SOURCE_PATH "${source}" OPTIONS -DMYELIN_BUILD_KERNELS=OFF)
vcpkg_cmake_install()
vcpkg_cmake_config_fixup(CONFIG_PATH lib/cmake/Myelin)
vcpkg_copy_tools(TOOL_NAMES myelin AUTO_CLEAN)
vcpkg_replace_string("${CURRENT_PACKAGES_DIR}/lib/pkgconfig/myelin.pc" /bin/ /tools/myelin/)
vcpkg_fixup_pkgconfig()
file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/lib/myelin")
file(INSTALL "${source}/LICENSE" DESTINATION "${CURRENT_PACKAGES_DIR}/share/myelin" RENAME copyright)
