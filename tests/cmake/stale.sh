#!/usr/bin/env bash
# A build is held to the content of its sources.
source "$(dirname "$0")/consumer.bash"
export MYELIN_BENCH_ENFORCE_BUDGET=1

is_stale() {
  bench 8
  says stale_build "$@"
}

follows_the_content_with() {
  uses 'add_library(work SHARED work.c)'
  (cd src && contract 'cases: {hash: {ceiling: 1s}}')
  configure -G "$1"
  build
  bench 0
  touch src/*
  bench 0

  echo >>src/chain.h
  is_stale "chain.h has changed since speed was built" "build again"
  build -t work
  bench 0

  build
  touch -r src/work.c time
  set_work 50000
  touch -r time src/work.c
  build
  is_stale "work.c has changed" "touch it"
  touch src/work.c
  build
  bench 0

  echo 'target_compile_options(work PRIVATE -O0)' >>src/CMakeLists.txt
  is_stale "CMakeLists.txt has changed"
  expect 0 cmake build
  is_stale flags
  build
  bench 0
}

test_with_ninja() { # portable
  follows_the_content_with Ninja
}

test_with_make() { # portable
  follows_the_content_with "Unix Makefiles"
}

test_a_target_that_the_program_only_depends_on_counts() { # portable
  uses 'add_library(work work.c)' 'add_custom_command(OUTPUT table COMMAND touch table DEPENDS note.txt)' \
    'add_custom_target(tables DEPENDS table)' 'add_dependencies(work tables)'
  (cd src && contract 'cases: {hash: {ceiling: 1s}}')
  local generator
  for generator in Ninja "Unix Makefiles"; do
    rm -rf build
    echo a >src/note.txt
    configure -G "$generator"
    build
    bench 0
    echo b >src/note.txt
    is_stale "note.txt has changed"
  done
}

test_so_does_an_external_project() { # portable
  mkdir outer
  commit outer
  git -C outer tag old
  commit outer
  uses 'add_library(work work.c)' 'include(ExternalProject)' \
    "ExternalProject_Add(outer GIT_REPOSITORY \"$PWD/outer\" GIT_TAG old CONFIGURE_COMMAND true BUILD_COMMAND true INSTALL_COMMAND true)" \
    'add_dependencies(work outer)'
  (cd src && contract 'cases: {hash: {ceiling: 1s}}')
  configure -G "Unix Makefiles"
  build
  bench 0
  sed -i 's/GIT_TAG old/GIT_TAG main/' src/CMakeLists.txt
  expect 0 cmake build
  is_stale dependencies
  build -t speed
  bench 0
}

test_a_generated_file_that_stays_the_same_is_no_false_alarm() {
  uses "add_custom_command(OUTPUT made.c COMMAND \${CMAKE_COMMAND} -E copy_if_different \${CMAKE_SOURCE_DIR}/work.c made.c DEPENDS work.c note.txt)" \
    'add_library(work made.c)' 'target_include_directories(work PRIVATE .)'
  (cd src && contract 'cases: {hash: {ceiling: 1s}}')
  echo a >src/note.txt
  configure
  build
  echo b >src/note.txt
  build
  bench 0
  set_work 50000
  is_stale "work.c has changed"
}

# passed_over COMMAND...: the build tool does nothing about that change.
passed_over() {
  commit src
  configure
  build
  sleep 0.02
  "$@"
  git -C src add -A
  build
  MYELIN_STRICT=1 against main 8
  says stale_build "the build tool does not know that it needs that file"
}

steps_in() { printf '#include "chain.h"\n#include %s\nuint64_t work(uint64_t value) { return chain(value, STEPS); }\n' "$1" >src/work.c; }

test_a_file_of_options_that_has_changed() {
  uses 'add_library(work work.c)' 'target_compile_options(work PRIVATE @../src/options)'
  steps_in '<stddef.h>'
  echo -DSTEPS=10000 >src/options
  passed_over sed -i s/10000/50000/ src/options
}

test_an_external_project_that_is_built_only_once() {
  # shellcheck disable=SC2016
  uses 'include(ExternalProject)' 'ExternalProject_Add(once SOURCE_DIR ${CMAKE_SOURCE_DIR} BINARY_DIR once CONFIGURE_COMMAND ""' \
    'BUILD_COMMAND cc -c <SOURCE_DIR>/work.c INSTALL_COMMAND "" BUILD_BYPRODUCTS once/work.o)' 'add_library(work INTERFACE)' \
    'target_link_libraries(work INTERFACE ${CMAKE_BINARY_DIR}/once/work.o)' 'add_dependencies(work once)'
  commit src
  configure
  build
  sleep 0.02
  set_work 50000
  build
  MYELIN_STRICT=1 against main 8
  says stale_build "give that BUILD_ALWAYS"
}

test_a_new_header_that_hides_another() {
  uses 'add_library(work work.c)' 'target_include_directories(work PRIVATE first second)'
  steps_in '<steps.h>'
  mkdir src/{first,second,third}
  echo '#define STEPS 10000' >src/second/steps.h
  passed_over cp src/second/steps.h src/first
  git -C src mv first/steps.h third
  MYELIN_STRICT=1 against main 0
}

run_tests "$@"
