#!/usr/bin/env bash
# The base runs its own code on today's input, or the run says that it does not.
source "$(dirname "$0")/consumer.bash"
export MYELIN_BENCH_ENFORCE_BUDGET=1

# tooled LINE...: a project with the program `tool`, which does its work a hundred times.
tooled() {
  project C 'find_package(Myelin REQUIRED)' 'add_executable(tool tool.c work.c)' "$@"
  (cd src && contract 'budget: {relative: 60%}')
  cat >src/tool.c <<'END'
#include <stdint.h>
uint64_t work(uint64_t value);
int main(void)
{
    for (uint64_t i = 0; i < 200; i++)
        work(i);
}
END
}

is_caught() {
  configure
  build
  against main 8
  says "slower by"
}

test_a_tool_is_the_bases_however_it_is_reached() {
  tooled 'myelin_add_benchmark(relative COMMAND ./tool CONTRACT c.yaml)' \
    "myelin_add_benchmark(shell COMMAND sh -c \"'\$<TARGET_FILE:tool>' >/dev/null\" CONTRACT c.yaml)" \
    "myelin_add_benchmark(script COMMAND sh \${CMAKE_SOURCE_DIR}/run.sh CONTRACT c.yaml)" \
    "myelin_add_benchmark(path COMMAND tool-by-name ENVIRONMENT PATH=\${CMAKE_BINARY_DIR}:/usr/bin CONTRACT c.yaml)" \
    'add_custom_command(TARGET tool POST_BUILD COMMAND cp tool tool-by-name)'
  echo ./tool >src/run.sh
  commit src
  set_work 50000
  is_caught
  says "relative: slower by" "shell: slower by" "script: slower by" "path: slower by"
}

test_a_script_is_code_even_in_a_folder_that_a_variable_names() {
  tooled "myelin_add_benchmark(speed COMMAND sh -c [[. \"\$SCRIPTS/run.sh\"]] ENVIRONMENT SCRIPTS=\${CMAKE_SOURCE_DIR} CONTRACT c.yaml)"
  echo ./tool >src/run.sh
  commit src
  echo './tool; ./tool; ./tool; ./tool' >>src/run.sh
  is_caught
}

test_a_plugin_outside_the_default_build_is_built_for_the_base() { # portable
  project C 'find_package(Myelin REQUIRED)' 'add_library(plug MODULE EXCLUDE_FROM_ALL work.c)' \
    'set(CMAKE_EXE_LINKER_FLAGS -rdynamic)' 'myelin_add_benchmark(speed SOURCES bench.c)'
  cat >src/bench.c <<'END'
#include "chain.h"
#include <dlfcn.h>
#include <myelin.h>
MYELIN_BENCHMARK(hash, b)
{
    uint64_t (*work)(uint64_t) = dlsym(dlopen("./libplug.so", RTLD_NOW), "work");
    while (myelin_next(b))
        work(1);
}
END
  commit src
  configure
  build -t all plug
  set_work 50000
  against main 8
  says stale_build "work.c has changed since libplug.so was built"
  build -t plug
  against main 8
  says "hash: slower by"
  never_says stale_build
}

test_code_of_the_current_side_is_named() {
  tooled "myelin_add_benchmark(speed COMMAND sh \${CMAKE_SOURCE_DIR}/run.sh)"
  echo "'$PWD/build/tool'" >src/run.sh
  commit src
  set_work 50000
  configure
  build
  against main 8
  says "the base is not the old code: its run used $PWD/build/tool"

  ln -s src elsewhere
  uses "add_library(work \"$PWD/elsewhere/work.c\")"
  commit src
  set_work 50000
  build
  against main 8
  says "the base is not the old code: its build used $PWD/src/work.c"
}

test_both_sides_read_todays_input_and_the_report_names_it() {
  uses 'add_library(work work.c)' "add_compile_definitions(INPUT=\"\${CMAKE_SOURCE_DIR}/steps.txt\")"
  cat >src/bench.c <<'END'
#include "chain.h"
#include <myelin.h>
#include <stdio.h>
MYELIN_BENCHMARK(hash, b)
{
    int steps = 0;
    fscanf(fopen(INPUT, "r"), "%d", &steps);
    while (myelin_next(b))
        myelin_keep(&(uint64_t){chain(1, steps)});
}
END
  echo 10000 >src/steps.txt
  commit src
  echo 50000 >src/steps.txt
  configure
  build
  against main 0
  report
  says "both sides read the new version: steps.txt"
  never_says "own source changed"
  echo >>src/bench.c
  build
  against main 0
  report
  says "both sides read the new version: steps.txt"

  git -C src mv steps.txt moved.txt
  sed -i s/steps.txt/moved.txt/ src/CMakeLists.txt
  build
  against main 8
  says "hash: slower by" "the sides differ in steps.txt"
}

run_tests "$@"
