#!/usr/bin/env bash
# Dependencies from Conan, with a cache of the test's own and no remote, and from a source cache.
# shellcheck disable=SC2016
source "$(dirname "$0")/consumer.bash"
export MYELIN_STRICT=1

speed=build/Release/myelin-results/speed.comparison.json

# Version 2.0 of the package `work` is five times as slow as 1.0, which the project asks for.
conan_project() {
  needs conan
  export CONAN_HOME=~/conan
  expect 0 conan profile detect
  expect 0 conan remote remove conancenter
  project C 'find_package(Myelin REQUIRED)' 'find_package(work REQUIRED)' 'add_library(own own.c)' \
    'myelin_add_benchmark(speed SOURCES bench.c LIBRARIES own work::work)'
  mkdir package
  cat >package/conanfile.py <<'END'
from conan import ConanFile
from conan.tools.files import copy


class Work(ConanFile):
    name = "work"
    package_type = "static-library"
    exports_sources = "*.c", "*.h"

    def build(self):
        self.run("cc -O2 -c work.c && ar rc libwork.a work.o")

    def package(self):
        copy(self, "*.a", self.build_folder, self.package_folder + "/lib")

    def package_info(self):
        self.cpp_info.libs = ["work"]
        self.cpp_info.includedirs = []
END
  local version
  for version in 1:10000 2:50000; do
    set_work "${version#*:}"
    cp src/{chain.h,work.c} package
    expect 0 conan create package --version "${version%:*}.0"
  done
  rm src/work.c
  echo 'int own;' >src/own.c
  printf '%s\n' '[requires]' work/1.0 '[generators]' CMakeDeps CMakeToolchain '[layout]' cmake_layout >src/conanfile.txt
  printf '%s\n' /build/ CMakeUserPresets.json >src/.gitignore
  cd src || exit 1
}

# as_the_manual_says CODE
as_the_manual_says() {
  expect 0 conan install .
  expect 0 cmake --preset conan-release -DMyelin_DIR="$BUILD"
  expect 0 cmake --build build/Release
  MYELIN_AGAINST=main expect "$1" ctest --test-dir build/Release -L bench --no-tests=error --output-on-failure
}

test_conans_presets_need_no_declaration_until_a_version_changes() {
  conan_project
  commit .
  echo 'int more;' >>own.c
  as_the_manual_says 0
  holds $speed '.cases[0].class == "pass"'
  sed -i s,work/1,work/2, conanfile.txt
  as_the_manual_says 8
  holds $speed '[.doubts[].kind] == ["dependencies_changed"]'
}

test_a_conan_bump_is_measured_once_the_base_is_prepared() {
  conan_project
  printf '%s\n' 'version: 1' 'base: {prepare: conan install .}' >myelin.yaml
  commit .
  sed -i s,work/1,work/2, conanfile.txt
  as_the_manual_says 8
  holds $speed '(.cases[0] | .class == "fail" and .relative_delta > 3.9) and (.doubts | length == 0)'
}

# The project stands in for CPM, which is no package that a test could install.
test_both_sides_use_a_source_cache_in_the_checkout() {
  uses 'set(CPM_SOURCE_CACHE "$ENV{CPM_SOURCE_CACHE}" CACHE PATH "")' 'add_subdirectory(${CPM_SOURCE_CACHE}/work/1 work)'
  echo .cache >src/.gitignore
  local version
  for version in 1:10000 2:50000; do
    set_work "${version#*:}"
    mkdir -p "src/.cache/work/${version%:*}"
    cp src/{chain.h,work.c} "src/.cache/work/${version%:*}"
    echo 'add_library(work work.c)' >"src/.cache/work/${version%:*}/CMakeLists.txt"
  done
  commit src
  sed -i s,work/1,work/2, src/CMakeLists.txt
  CPM_SOURCE_CACHE=$PWD/src/.cache configure
  build
  against main 8
  holds build/myelin-results/speed.comparison.json '.cases[0].relative_delta > 3.9 and (.doubts | length == 0)'
}

run_tests "$@"
