#!/usr/bin/env bash
# A change can't quietly loosen its own gate.
source "$(dirname "$0")/consumer.bash"
results=build/myelin-results

strictly() { MYELIN_STRICT=1 against main "$@"; }

branch() {
  commit src
  git -C src checkout -qb change
}

test_a_wider_budget_is_shown_first_and_needs_a_trailer() {
  uses 'add_library(work work.c)'
  branch
  sed -i s/60%/900%/ src/c.yaml
  configure
  build
  against main 0
  holds $results/speed.comparison.json '.weakenings ==
    [{subject: "speed/hash", change: "budget.relative went from 60% to 900%", accepted: false, reason: null}]'
  local format
  for format in text markdown html junit csv github; do
    expect 0 myelin report $results --format $format
    [[ $(flat) == *"went from 60%"* && $(flat) != *"paired against"*"went from 60%"* ]] || fail "$format does not start with it"
  done
  report
  says "myelin: 1 weakening, 1 passed"
  strictly 8
  says weakened_gate
  git -C src commit -qam $'wider\n\nMyelin-Accept: speed/hash\nMyelin-Accept: other* not this one'
  strictly 8
  says "gives no reason"
  git -C src commit -q --allow-empty -m $'why\n\nmyelin-accept: spe* the runner is noisy'
  strictly 0
  report
  says "accepted: the runner is noisy"
}

test_a_contract_cannot_switch_off_its_own_strictness() {
  uses 'add_library(work work.c)'
  echo 'strict: true' >>src/c.yaml
  branch
  sed -i /strict/d src/c.yaml
  configure
  build
  MYELIN_STRICT=0 MYELIN_BENCH_ENFORCE_BUDGET=0 against main 8
  says "speed: strict went from true to false"
}

test_a_filter_is_a_weakening_and_a_shard_is_not() {
  uses 'add_library(work work.c)' 'myelin_add_benchmark(other SOURCES bench.c LIBRARIES work CONTRACT c.yaml)'
  sed 1,2d src/bench.c | sed s/hash/second/ >case
  cat case >>src/bench.c
  branch
  echo >>src/work.c
  configure
  build
  MYELIN_FILTER=second strictly 0 -R speed
  MYELIN_FILTER=none strictly 0
  sed -i 's/other SOURCES/other EXCLUDE second SOURCES/' src/CMakeLists.txt
  build
  strictly 8
  says "other/second: a narrower filter leaves the case out"
}

test_arguments_that_choose_fewer_cases_are_a_weakening() {
  project CXX 'find_package(Myelin REQUIRED)' 'find_package(benchmark REQUIRED)' \
    'myelin_add_benchmark(speed SOURCES g.cpp LIBRARIES benchmark::benchmark_main HARNESS google CONTRACT c.yaml ARGS --benchmark_filter=.)'
  (cd src && contract 'budget: {relative: 900%}')
  printf '%s\n' '#include <benchmark/benchmark.h>' \
    'static void run(benchmark::State &state) { for (auto each : state) benchmark::DoNotOptimize(each); }' \
    'BENCHMARK(run)->Arg(1)->Arg(2);' >src/g.cpp
  branch
  sed -i s/filter=./filter=1/ src/CMakeLists.txt
  configure
  build
  strictly 8
  says "speed/run/2: the case is gone" "environment changed (--benchmark_filter=., --benchmark_filter=1)"
}

test_what_no_test_can_see_fails_the_report() { # portable
  uses 'add_library(work work.c)' 'myelin_add_gates(g CONTRACT g.yaml)' \
    'myelin_add_benchmark('{gone,muted,narrowed}' SOURCES bench.c LIBRARIES work CONTRACT c.yaml)'
  printf '%s\n' 'version: 1' 'gates:' '  a: {kind: ndjson, file: r, lines: 1, fields: [x, y]}' \
    '  b: {kind: ndjson, file: r, lines: 1}' >src/g.yaml
  branch
  configure
  sed -i /gone/d src/CMakeLists.txt
  sed -i '/b:/d; s/x, y/x/' src/g.yaml
  printf '%s\n' 'set_tests_properties(bench.muted PROPERTIES DISABLED ON)' \
    'set_tests_properties(bench.narrowed PROPERTIES LABELS slow ENVIRONMENT MYELIN_FILTER=x)' >>src/CMakeLists.txt
  build
  against main 0
  strictly 8
  says "myelin.report (Failed)" "gone: the benchmark is gone" "muted: its test now has DISABLED" \
    "narrowed: its test lost the label bench" "now sets MYELIN_FILTER=[masked]" "gate.g.b: the gate is gone" \
    "gate.g.a: fields no longer has y"
  git -C src commit -qam $'less\n\nMyelin-Accept: *e* tidied up'
  strictly 0
}

test_a_strict_run_has_to_compare_something() {
  uses 'add_library(work work.c)'
  branch
  configure
  build
  strictly 8
  says nothing_compared
  configure -DMYELIN_BENCHMARKS=SMOKE
  build
  bench 0
  MYELIN_STRICT=1 bench 8
  says nothing_compared
  configure -DMYELIN_BENCHMARKS=OFF
  expect 0 ctest --test-dir build
  MYELIN_STRICT=1 expect 8 ctest --test-dir build
  says myelin.benchmarks-are-off
}

run_tests "$@"
