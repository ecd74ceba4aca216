# An overlay port of the checkout that it lies in. libyaml, cJSON and zlib are the system's.
get_filename_component(source "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

# The harness is timed with your code, so it is optimised in every configuration.
set(VCPKG_BUILD_TYPE release)
vcpkg_cmake_configure(SOURCE_PATH "${source}"
  OPTIONS -DMYELIN_BUILD_KERNELS=OFF -DCMAKE_INSTALL_BINDIR=tools/myelin)
vcpkg_cmake_install()
file(INSTALL "${source}/LICENSE" DESTINATION "${CURRENT_PACKAGES_DIR}/share/myelin" RENAME copyright)
# vcpkg wants CMake's files under share/, which is one folder less deep.
file(GLOB modules "${CURRENT_PACKAGES_DIR}/lib/cmake/Myelin/*")
file(COPY ${modules} DESTINATION "${CURRENT_PACKAGES_DIR}/share/myelin")
