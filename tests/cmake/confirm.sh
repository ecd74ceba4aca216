#!/usr/bin/env bash
# A failure against a stored baseline gets a paired run against the baseline's commit.
source "$(dirname "$0")/consumer.bash"
comparison=build/myelin-results/speed.comparison.json

# LOAD stands for a machine that is busier than when the baseline was taken.
loaded_work() {
  printf '#include "chain.h"\n#include <stdlib.h>\nuint64_t work(uint64_t value) { return chain(value, %s * (getenv("LOAD") ? 5 : 1)); }\n' "$1" >src/work.c
}

accept() {
  configure
  build
  bench 0
  build --target myelin-accept
  export MYELIN_BENCH_ENFORCE_BUDGET=1
}

accepted_project() {
  uses "${@:-add_library(work work.c)}"
  (cd src && contract 'budget: {relative: 60%, noisy_dispersion: 900%}')
  loaded_work 10000
  commit src
  accept
}

test_a_busy_machine_fails_nothing_and_a_slowdown_still_fails() {
  accepted_project
  loaded_work 10001
  build
  LOAD=1 bench 0 -V
  says "against the stored baseline, but" "paired with the baseline's commit"
  holds $comparison '.outcome == "passed" and .cases[0].stored_relative_delta > 0.6'
  loaded_work 50000
  build
  bench 8
  says "got a paired run against its commit $(git -C src rev-parse --short=12 HEAD)" "hash: slower by"
}

test_it_can_be_turned_off() {
  accepted_project
  echo 'compare: {confirm: false}' >>src/c.yaml
  LOAD=1 bench 8
  never_says "paired"
}

test_the_failure_stands_without_a_clean_commit_that_git_has() {
  accepted_project
  rm -rf src/.git
  echo words >src/README
  commit src
  LOAD=1 bench 8
  says "no paired run could confirm the failure, so it stands"
  loaded_work 10001
  rm -r src/myelin-baselines
  MYELIN_BENCH_ENFORCE_BUDGET=0 accept
  LOAD=1 bench 8
  says "so it stands: the baseline was measured with uncommitted changes"
}

# Both sides of a paired run would get the new library, and it would pass.
test_a_slower_outside_library_is_not_excused() {
  local kind
  for kind in a so; do
    rm -rf src build outside
    mkdir outside
    outside() {
      set_work "$1"
      cc -O2 -fPIC -c src/work.c -o outside/work.o
      cc -shared outside/work.o -o outside/libwork.so
      ar rc outside/libwork.a outside/work.o
      rm src/work.c
    }
    uses 'add_library(work INTERFACE)' "target_link_libraries(work INTERFACE \"$PWD/outside/libwork.$kind\")"
    outside 10000
    commit src
    MYELIN_BENCH_ENFORCE_BUDGET=0 accept
    outside 50000
    build
    MYELIN_BENCH_ENFORCE_BUDGET=1 bench 8
    says "outside libraries have changed since the baseline: " "libwork.$kind"
  done
}

test_the_build_counts_against_no_timeout() { # portable
  # The base does not configure until CTest has said that it lifted the timeout.
  echo "until grep -q 'Test timeout changed to 86400' '$OUTPUT'; do sleep 0.05; done" >lifted
  accepted_project 'add_library(work work.c)' 'if(DEFINED ENV{LOAD})' \
    "execute_process(COMMAND sh \"$PWD/lifted\" TIMEOUT 120 COMMAND_ERROR_IS_FATAL ANY)" 'endif()'
  echo 'set_tests_properties(bench.speed PROPERTIES TIMEOUT 600)' >>src/CMakeLists.txt
  build
  LOAD=1 bench 0 -V
  says "got a paired run against its commit"
}

run_tests "$@"
