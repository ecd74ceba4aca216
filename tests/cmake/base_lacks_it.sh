#!/usr/bin/env bash
# Today's benchmark is built against the base's code.
source "$(dirname "$0")/consumer.bash"
export MYELIN_BENCH_ENFORCE_BUDGET=1
comparison=build/myelin-results/speed.comparison.json

test_a_renamed_case_and_a_new_benchmark_are_compared() { # portable
  uses 'add_library(work SHARED work.c)'
  sed 1,2d src/bench.c | sed s/hash/leaving/ >case
  cat case >>src/bench.c
  commit src
  sed -i s/leaving/arriving/ src/bench.c
  git -C src mv bench.c cases.c
  sed -i s/bench.c/cases.c/ src/CMakeLists.txt
  echo 'myelin_add_benchmark(fresh SOURCES cases.c LIBRARIES work CONTRACT c.yaml)' >>src/CMakeLists.txt
  configure
  build
  against main 0
  holds $comparison '([.cases[] | [.name, .class]] | sort) == [["arriving", "pass"], ["hash", "pass"]] and .paired_cases == 2
    and [.unclassed[] | [.name, .state]] == [["leaving", "removed"]]'
  holds build/myelin-results/fresh.comparison.json '.outcome == "passed" and .changes == []'
  set_work 50000
  build
  against main 8
  says "arriving: slower by" "the base lacks arriving, so today's benchmark was built against its code"
}

test_a_library_beside_its_benchmarks_is_not_lent() {
  uses 'add_library(work bench/work.c)'
  mkdir src/bench
  mv src/{work.c,chain.h,bench.c} src/bench
  sed -i 's|SOURCES bench.c|SOURCES bench/bench.c|' src/CMakeLists.txt
  commit src
  sed -i s/hash/renamed/ src/bench/bench.c
  sed -i s/10000/50000/ src/bench/work.c
  configure
  build
  against main 8
  says "renamed: slower by"
}

test_the_change_that_adopts_myelin_is_compared() { # portable
  project C 'set(CMAKE_CXX_FLAGS "-std=c++98 -Werror -Wmissing-declarations")' 'add_library(work work.c)' 'add_library(project::work ALIAS work)'
  mv src/bench.c .
  commit src
  mkdir src/bench
  { echo '#include "helper.h"' && sed 's/^uint64_t work.*/WORK/' bench.c; } >src/bench/speed.cpp
  printf '#include <stdint.h>\n#define WORK extern "C" HERE work(uint64_t) -> uint64_t;\n' >src/bench/helper.h
  printf '%s\n' 'set(CMAKE_CXX_FLAGS -DHERE=auto)' 'find_package(Myelin REQUIRED)' 'find_package(Threads REQUIRED)' \
    'myelin_add_benchmark(speed SOURCES speed.cpp LIBRARIES project::work Threads::Threads)' >src/bench/CMakeLists.txt
  printf '%s\n' 'enable_language(CXX)' 'add_subdirectory(bench)' >>src/CMakeLists.txt
  set_work 50000
  configure
  build
  against main 8
  says "hash: slower by"
}

test_a_case_of_new_code_is_new_and_has_no_tick() {
  uses 'add_library(work work.c)'
  commit src
  echo 'uint64_t other(uint64_t value) { return chain(value, 1000); }' >>src/work.c
  sed 's/hash/fresh/; s/work/other/' src/bench.c >src/fresh.c
  echo 'myelin_add_benchmark(fresh SOURCES fresh.c LIBRARIES work)' >>src/CMakeLists.txt
  configure
  build
  against main 0
  holds build/myelin-results/fresh.comparison.json '.outcome == "not_compared" and .unclassed[0].state == "new"'
  report
  says "today's benchmark can't be run on its code"

  # With the new file, the base would be compared with the same code.
  set_work 10000
  sed s/work/other/ src/work.c >src/other.c
  sed -i 's/SOURCES fresh.c/& other.c/' src/CMakeLists.txt
  build
  against main 0
  holds build/myelin-results/fresh.comparison.json '.outcome == "not_compared" and (.unclassed[0].reason | test("new files"))'
}

test_a_benchmark_that_does_less_hides_no_slowdown() {
  uses 'add_library(work work.c)'
  sed -i 's/value = work(value);/for (int i = 0; i < 5; i++) &/' src/bench.c
  commit src
  sed -i 's/i < 5/i < 1/' src/bench.c
  echo >>src/work.c
  configure
  build
  against main 0
  report
  says "with today's benchmark on both sides, no case failed either"
  set_work 50000
  build
  against main 8
  says "hash: slower by" "this is today's benchmark on both sides"
}

test_was_pairs_a_rename_stored_or_paired() {
  uses 'add_library(work work.c)'
  echo 'cases: {hash: {dims: {start: [1, 2]}}}' >>src/c.yaml
  commit src
  configure
  build
  MYELIN_BENCH_ENFORCE_BUDGET=0 bench 0
  build -t myelin-accept
  sed -i 's/hash/mix/; s/work/labour/' src/bench.c src/work.c
  sed -i 's/hash: {/mix: {was: hash, /' src/c.yaml
  sed -i s/10000/50000/ src/work.c
  build
  bench 8
  holds $comparison '[.cases[] | [.name, .class]] == [["mix/start=1", "fail"], ["mix/start=2", "fail"]] and .unclassed == []'
  against main 8
  holds $comparison '[.cases[].class] == ["fail", "fail"] and .unclassed == [] and .weakenings == []'
}

run_tests "$@"
