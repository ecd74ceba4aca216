#!/usr/bin/env bash
# The base takes objects and feature checks from today's build, and is the old code all the same.
# shellcheck disable=SC2016
source "$(dirname "$0")/consumer.bash"

speed=build/myelin-results/speed.comparison.json

# counted LINE...: the library has two files that no test edits, and each compilation is logged.
counted() {
  uses 'add_library(work work.c one.c two.c)' "$@"
  echo 'int one;' >src/one.c
  printf '#include <stdio.h>\nint two;\n' >src/two.c
  printf '#!/bin/sh\ncase " $* " in *" -c "*) for last; do :; done; basename "$last" >>"%s" ;; esac\nexec "$@"\n' "$PWD/compiled" >count
  chmod +x count
}

today() {
  configure -DCMAKE_C_COMPILER_LAUNCHER="$PWD/count" "$@"
  build
  : >compiled
}

compiled() { same "$(sort compiled | xargs)" "$1"; }

# slower BY: the base was this many times as fast.
slower() {
  against main 0
  holds $speed ".cases[0].relative_delta + 1 | . > $1 * 0.95 and . < $1 * 1.05"
}

base_log() { expect 0 cat "build/myelin-base/$(git -C src rev-parse --short=12 main)/configure.log"; }

# steps_from HEADER: the work is whatever STEPS is there.
steps_from() { printf '#include "chain.h"\n#include %s\nuint64_t work(uint64_t value) { return chain(value, STEPS); }\n' "$1" >src/work.c; }

only_edits_are_compiled() {
  counted
  commit src
  set_work 50000
  today "$@"
  slower 5
  compiled work.c

  echo words >src/README
  git -C src add README
  git -C src commit -q -m words
  build
  : >compiled
  slower 5
  compiled ""
}

test_only_what_the_change_touches_is_compiled_and_a_moved_base_compiles_nothing() { # portable
  only_edits_are_compiled
}

test_the_same_with_makefiles() { # portable
  only_edits_are_compiled -G 'Unix Makefiles'
}

test_a_change_that_adds_a_source_and_a_line_of_cmake_compiles_no_more() {
  counted
  commit src
  echo 'int three;' >src/three.c
  echo 'target_sources(work PRIVATE three.c)' >>src/CMakeLists.txt
  set_work 50000
  today
  slower 5
  compiled work.c
}

test_a_header_that_only_the_base_has_earlier_on_the_path() { # portable
  counted 'target_include_directories(work PRIVATE first second)'
  steps_from '<steps.h>'
  mkdir src/{first,second}
  echo '#define STEPS 10000' >src/first/steps.h
  echo '#define STEPS 50000' >src/second/steps.h
  commit src
  git -C src rm -q first/steps.h
  today
  slower 5
  compiled work.c
}

test_a_header_that_is_only_asked_about() {
  counted
  steps_from '"steps.h"'
  printf '%s\n' '#if __has_include("careful.h")' '#define STEPS 50000' '#else' '#define STEPS 10000' '#endif' >src/steps.h
  commit src
  touch src/careful.h
  git -C src add careful.h
  today
  slower 5
}

test_a_header_that_only_the_bases_configuration_writes() {
  counted 'file(STRINGS features.txt fast)' 'if(fast)' 'file(WRITE ${CMAKE_BINARY_DIR}/steps.h "#define STEPS 10000")' 'endif()' \
    'target_include_directories(work PRIVATE ${CMAKE_BINARY_DIR} .)'
  steps_from '<steps.h>'
  echo '#define STEPS 50000' >src/steps.h
  echo ON >src/features.txt
  commit src
  echo OFF >src/features.txt
  today
  slower 5
}

test_a_header_that_the_compiler_is_told_not_to_list() {
  counted 'target_include_directories(work SYSTEM PRIVATE vendor)' 'target_compile_options(work PRIVATE -MMD)'
  steps_from '<steps.h>'
  mkdir src/vendor
  echo '#define STEPS 10000' >src/vendor/steps.h
  commit src
  echo '#define STEPS 50000' >src/vendor/steps.h
  today
  slower 5
}

test_a_default_that_follows_from_a_folder() {
  counted 'set(steps 50000)' 'if(EXISTS ${CMAKE_SOURCE_DIR}/tuned)' 'set(steps 10000)' 'endif()' \
    'set(STEPS ${steps} CACHE STRING "")' 'target_compile_definitions(work PRIVATE STEPS=${STEPS})'
  steps_from '<stddef.h>'
  mkdir src/tuned
  touch src/tuned/table
  commit src
  git -C src rm -qr tuned
  today
  slower 5
}

test_a_generated_header() {
  counted 'add_custom_command(OUTPUT steps.h COMMAND cp ${CMAKE_SOURCE_DIR}/steps.txt steps.h DEPENDS steps.txt)' \
    'target_sources(work PRIVATE steps.h)' 'target_include_directories(work PRIVATE ${CMAKE_BINARY_DIR})'
  steps_from '<steps.h>'
  echo '#define STEPS 10000' >src/steps.txt
  commit src
  echo '#define STEPS 50000' >src/steps.txt
  today
  slower 5
  compiled work.c
}

test_a_file_that_the_assembler_reads() {
  counted 'target_compile_options(work PRIVATE "-I${CMAKE_SOURCE_DIR}")'
  cat >src/work.c <<'END'
#include "chain.h"
__asm__(".pushsection .rodata\ndigit: .incbin \"digit.txt\"\n.popsection");
extern const char digit[] __attribute__((visibility("hidden")));
uint64_t work(uint64_t value) { return chain(value, 10000 * (digit[0] - '0')); }
END
  echo 1 >src/digit.txt
  commit src
  echo 5 >src/digit.txt
  today
  slower 5
}

test_a_launcher_that_the_change_adds() {
  counted
  steps_from '"steps.h"'
  printf '%s\n' '#ifndef STEPS' '#define STEPS 10000' '#endif' >src/steps.h
  printf '#!/bin/sh\nexec "$@" -DSTEPS=50000\n' >slow
  chmod +x slow
  commit src
  echo "set_property(TARGET work PROPERTY C_COMPILER_LAUNCHER \"$PWD/slow\")" >>src/CMakeLists.txt
  today
  slower 5
}

base_strings() { expect 0 strings "build/myelin-base/$(git -C src rev-parse --short=12 main)/tree/build/libwork.a"; }

test_no_object_gives_the_base_a_path_into_the_checkout() {
  counted 'set_source_files_properties(two.c PROPERTIES COMPILE_DEFINITIONS "DATA=\"${CMAKE_SOURCE_DIR}/data\"")'
  echo 'const char *one = __FILE__;' >src/one.c
  echo 'const char *two = DATA;' >src/two.c
  commit src
  set_work 50000
  today
  slower 5
  compiled "two.c work.c"
  base_strings
  says "/~~~" "~~/one.c"
  never_says "$PWD/src"

  git -C src commit -q --allow-empty -m nothing
  build
  : >compiled
  slower 5
  compiled ""
  base_strings
  says "myelin-base/$(git -C src rev-parse --short=12 main)/tree/src/data"
}

test_code_that_finds_its_files_by_its_own_name_is_compiled_again() {
  counted
  cat >src/work.c <<'END'
#include "chain.h"
#include <stdio.h>
#include <string.h>
const char *volatile here = __FILE__;
uint64_t work(uint64_t value)
{
    static int steps;
    if (!steps) {
        char path[4096];
        snprintf(path, sizeof path, "%.*ssteps.txt", (int)(strlen(here) - strlen("work.c")), here);
        FILE *file = fopen(path, "r");
        steps = file && fscanf(file, "%d", &steps) == 1 ? steps : 90000;
    }
    return chain(value, steps);
}
END
  echo 10000 >src/steps.txt
  printf '%s\n' 'version: 1' 'base: {own: [steps.txt]}' >src/myelin.yaml
  commit src
  echo 50000 >src/steps.txt
  today
  slower 5
  compiled "bench.c work.c"
}

test_a_shared_header_that_the_build_can_do_without() {
  counted
  steps_from '"steps.h"'
  printf '%s\n' '#if __has_include("local.h")' '#define STEPS 10000' '#else' '#define STEPS 50000' '#endif' >src/steps.h
  printf '%s\n' 'version: 1' 'base: {shared: [local.h]}' >src/myelin.yaml
  echo local.h >src/.gitignore
  commit src
  touch src/local.h
  echo 'int edit;' >>src/work.c
  today
  slower 1
}

test_an_object_that_is_behind_its_source_is_not_taken() {
  counted 'myelin_add_benchmark(other SOURCES bench.c LIBRARIES work)'
  commit src
  cp -p src/work.c old.c
  set_work 50000
  today
  cp -p old.c src/work.c
  echo >>src/one.c
  against main 0
  touch src/work.c
  build
  slower 1
}

test_feature_checks_are_not_run_again() { # portable
  counted 'include(CheckIncludeFile)' 'check_include_file(unistd.h HAVE_UNISTD)' \
    'if(NOT DEFINED HAS_OWN)' 'message(STATUS "own check")' 'try_compile(HAS_OWN ${CMAKE_BINARY_DIR}/try ${CMAKE_SOURCE_DIR}/try.c)' \
    'file(WRITE ${CMAKE_BINARY_DIR}/once.h "#define ONCE \"${CMAKE_SOURCE_DIR}\"")' 'endif()' \
    'target_include_directories(work PRIVATE ${CMAKE_BINARY_DIR})'
  echo 'int main(void) { return 0; }' >src/try.c
  printf '#include <once.h>\nconst char *one = ONCE;\n' >src/one.c
  commit src
  set_work 50000
  today
  slower 5
  base_log
  says "Generating done"
  never_says identification
  never_says "Looking for unistd.h"
  never_says "own check"
  expect 0 grep -r "myelin-base/$(git -C src rev-parse --short=12 main)/" --include once.h build/myelin-base
}

# The old code has the feature, and is faster for it.
loses_a_feature() {
  counted "$@" 'if(HAS_FAST)' 'target_compile_definitions(work PRIVATE STEPS=10000)' 'else()' \
    'target_compile_definitions(work PRIVATE STEPS=50000)' 'endif()'
  steps_from '<stddef.h>'
  echo '#define FAST 1' >src/features.txt
  printf '#include "features.txt"\nint main(void) { return !FAST; }\n' >src/try.c
  commit src
  echo '#define OTHER 1' >src/features.txt
  today
  slower 5
}

test_a_check_of_cmakes_that_reads_a_changed_file() { # portable
  loses_a_feature 'include(CheckSymbolExists)' 'set(CMAKE_REQUIRED_INCLUDES ${CMAKE_SOURCE_DIR})' \
    'check_symbol_exists(FAST features.txt HAS_FAST)'
}

test_a_check_of_the_projects_that_reads_a_changed_file() {
  loses_a_feature 'if(NOT DEFINED HAS_FAST)' 'try_compile(HAS_FAST ${CMAKE_BINARY_DIR}/try ${CMAKE_SOURCE_DIR}/try.c)' 'endif()'
}

test_a_check_whose_text_comes_from_a_changed_file() {
  loses_a_feature 'include(CheckCSourceCompiles)' 'if(NOT DEFINED HAS_FAST)' 'file(READ features.txt text)' \
    'check_c_source_compiles("${text}\nint main(void) { return !FAST; }" HAS_FAST)' 'endif()'
}

test_an_in_source_build() {
  counted
  commit src
  set_work 50000
  expect 0 cmake -S src -B src -DCMAKE_BUILD_TYPE=Release -DMyelin_DIR="$BUILD"
  expect 0 cmake --build src
  MYELIN_AGAINST=main MYELIN_STRICT=1 expect 8 ctest --test-dir src -L bench --output-on-failure
  says "hash: slower by"
}

# fetches: the library comes by FetchContent, and takes as many steps as its steps.h says.
fetches() {
  uses 'include(FetchContent)' "FetchContent_Declare(work GIT_REPOSITORY \"$PWD/work\" GIT_TAG main)" 'FetchContent_MakeAvailable(work)'
  steps_from '"steps.h"'
  mkdir work
  cp src/{work.c,chain.h} work
  echo 'add_library(work work.c)' >work/CMakeLists.txt
  echo "#define STEPS $1" >work/steps.h
  echo "#define STEPS $2" >src/tuned.h
  commit work
}
tuning='configure_file(tuned.h ${work_SOURCE_DIR}/steps.h COPYONLY)'

test_sources_that_todays_configuration_has_patched_are_fetched_again() {
  fetches 10000 50000
  commit src
  echo "$tuning" >>src/CMakeLists.txt
  configure
  build
  slower 5
}

test_the_base_patches_only_a_copy_of_todays() {
  fetches 50000 10000
  echo "$tuning" >>src/CMakeLists.txt
  commit src
  sed -i '$d' src/CMakeLists.txt
  configure
  build
  mv work offline
  slower 5
  same "$(<build/_deps/work-src/steps.h)" '#define STEPS 50000'
}

test_cuda_objects_are_taken_too() { # slow
  needs nvcc
  counted 'target_sources(work PRIVATE same.cu edited.cu)' 'target_include_directories(work PRIVATE .)'
  sed -i 's/LANGUAGES C/& CUDA/' src/CMakeLists.txt
  echo '__global__ void same(float *x) { *x += 1; }' >src/same.cu
  echo '__global__ void edited(float *x) { *x += 1; }' >src/edited.cu
  sed -i 's|for last; do :; done; basename "$last"|for word; do case $word in *.c \| *.cu) basename "$word" ;; esac; done|' count
  commit src
  sed -i s/1/2/ src/edited.cu
  today -G 'Unix Makefiles' -DCMAKE_CUDA_COMPILER_LAUNCHER="$PWD/count"
  slower 1
  compiled edited.cu
}

test_a_compiler_that_dies_once_is_no_broken_commit() {
  counted
  commit src
  commit src
  set_work 50000
  today
  printf '#!/bin/sh\n[ -e "%s" ] || { : >"%s"; kill -9 $$; }\nexec "$@"\n' "$PWD/died" "$PWD/died" >count
  slower 5
  [[ -e died ]]
  holds $speed '.doubts | length == 0'
}

run_tests "$@"
