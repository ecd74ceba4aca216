#!/usr/bin/env bash
# What the base is configured from.
# shellcheck disable=SC2016
source "$(dirname "$0")/consumer.bash"
export MYELIN_BENCH_ENFORCE_BUDGET=1

# stepping LINE...: the library's work is the macro STEPS.
stepping() {
  uses "$@" 'add_library(work work.c)'
  set_work STEPS
}

is_caught() {
  build
  against main 8
  says "hash: slower by"
}

test_a_forced_cache_entry_is_under_test() {
  stepping 'set(CMAKE_C_FLAGS_RELEASE "-O2 -DSTEPS=10000" CACHE STRING "" FORCE)'
  commit src
  sed -i s/10000/50000/ src/CMakeLists.txt
  configure
  is_caught
}

test_a_found_path_and_a_default_build_type_are_the_bases_own() {
  stepping 'file(GLOB versions dep-*)' "find_path(DEP dep.h PATHS \${versions})" "add_compile_options(-include \${DEP}/dep.h)" \
    'if(NOT CMAKE_BUILD_TYPE)' 'set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)' 'endif()'
  mkdir src/dep-1
  echo '#define STEPS 10000' >src/dep-1/dep.h
  commit src
  git -C src mv dep-1 dep-2
  sed -i s/10000/50000/ src/dep-2/dep.h
  sed -i s/Release/MinSizeRel/ src/CMakeLists.txt
  expect 0 cmake -S src -B build -DMyelin_DIR="$BUILD"
  is_caught
  says "toolchain.build_type: Release -> MinSizeRel"
}

test_a_preset_and_a_toolchain_file_are_the_bases_own() { # portable
  stepping
  echo 'set(CMAKE_C_FLAGS_INIT -DTOOLS=1)' >src/tools.cmake
  cat >src/CMakePresets.json <<'END'
{"version": 3, "configurePresets": [{"name": "fast", "binaryDir": "../build", "toolchainFile": "tools.cmake",
  "cacheVariables": {"CMAKE_BUILD_TYPE": "Release", "CMAKE_C_FLAGS_RELEASE": "-O2 -DSTEPS=10000"}}]}
END
  commit src
  sed -i s/10000/50000/ src/CMakePresets.json
  sed -i s/=1/=2/ src/tools.cmake
  (cd src && expect 0 cmake --preset fast -DMyelin_DIR="$BUILD")
  is_caught
  says "removed -DTOOLS=1 -DSTEPS=10000"
}

test_the_environment_a_script_and_an_edit_of_the_cache_are_choices() { # portable
  stepping 'set(EDITED 1 CACHE STRING "")' "add_compile_definitions(EDITED=\${EDITED} SCRIPTED=\${SCRIPTED} LATER=\${LATER})"
  commit src
  echo >>src/work.c
  echo 'set(SCRIPTED 2 CACHE STRING "")' >start.cmake
  CFLAGS=-DSTEPS=10000 configure -C start.cmake
  expect 0 cmake -D 'LATER:STRING=3' build
  sed -i 's/^EDITED:STRING=1/EDITED:STRING=4/' build/CMakeCache.txt
  build
  CFLAGS=-DSTEPS=90000 against main 0
  holds build/myelin-results/speed.comparison.json '.changes == [] and .outcome == "passed"'
}

test_a_default_that_the_cache_has_kept_is_a_stale_build() {
  stepping 'set(STEPS 10000 CACHE STRING "")' "add_compile_definitions(STEPS=\${STEPS})"
  commit src
  configure
  sed -i s/10000/50000/ src/CMakeLists.txt
  build
  against main 8
  says stale_build "still has the base's STEPS=10000"
  configure -DSTEPS=10000
  build
  against main 0
}

test_so_is_the_result_of_a_check() { # portable
  stepping 'include(CheckIncludeFile)' 'check_include_file(stdio.h HAVE_IT)' \
    "add_compile_definitions(STEPS=\$<IF:\$<BOOL:\${HAVE_IT}>,10000,50000>)"
  commit src
  configure
  sed -i s/stdio/absent/ src/CMakeLists.txt
  build
  against main 8
  says stale_build HAVE_IT=1
  configure -UHAVE_IT
  is_caught
  never_says stale_build
}

test_untracked_input_is_shared_and_untracked_code_is_the_changes() {
  uses "if(NOT EXISTS \${CMAKE_SOURCE_DIR}/corpus/a)" 'message(FATAL_ERROR "no corpus")' 'endif()' \
    "file(WRITE \${CMAKE_SOURCE_DIR}/made.txt \${CMAKE_BINARY_DIR})" \
    'file(GLOB faster faster.c)' "add_library(work \${faster} work.c)"
  printf '%s\n' corpus made.txt >src/.gitignore
  commit src
  mkdir src/corpus
  echo text >src/corpus/a
  sed s/10000/50000/ src/work.c >src/faster.c
  echo >>src/work.c
  configure
  is_caught
  same "$(<src/made.txt)" "$PWD/build"
}

test_untracked_code_that_the_base_needs_is_a_doubt_until_it_is_declared() {
  uses 'add_library(work work.c)'
  mv src/chain.h .
  commit src
  mv chain.h src
  set_work 50000
  configure
  is_caught
  says "undeclared_file" "both sides have chain.h," 'shared: ["chain.h"]'
  set_work 10001
  build
  MYELIN_STRICT=1 against main 8
  says "can't pass with the doubt undeclared_file"
  printf 'version: 1\nbase:\n  shared: ["chain.h"]\n' >src/myelin.yaml
  MYELIN_STRICT=1 against main 0
  sed -i 's/chain.h/*/' src/myelin.yaml
  MYELIN_STRICT=1 against main 8
  says "base.shared now has *"
}

test_the_nearest_ancestor_that_builds_stands_in_for_a_broken_merge_base() {
  uses 'add_library(work work.c)'
  commit src
  echo 'not C' >src/work.c
  commit src
  echo 'not CMake' >>src/CMakeLists.txt
  commit src
  uses 'add_library(work work.c)'
  configure
  build
  against main 0
  report
  says "2 commits before the merge base" "the nearest ancestor that does"
  set_work 50000
  is_caught
}

test_a_file_of_presets_with_another_name() { # portable
  cmake --help | grep -- --presets-file >/dev/null || exit 77
  uses 'add_library(work work.c)' 'target_compile_definitions(work PRIVATE STEPS=${STEPS})'
  set_work STEPS
  echo '{"version": 3, "configurePresets": [{"name": "mine", "cacheVariables": {"STEPS": "10000"}}]}' >src/mine.json
  commit src
  sed -i s/10000/50000/ src/mine.json
  configure --presets-file src/mine.json --preset mine
  build
  MYELIN_STRICT=1 against main 8
  says "hash: slower by"
}

run_tests "$@"
