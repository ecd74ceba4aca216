#!/usr/bin/env bash
# What myelin can't tell fails a strict run, and the line that it gives settles that.
# shellcheck disable=SC2016
source "$(dirname "$0")/consumer.bash"
results=build/myelin-results
export MYELIN_BENCH_ENFORCE_BUDGET=1

strictly() { MYELIN_STRICT=1 against main "$@"; }

branch() {
  commit src
  git -C src checkout -qb change
}

# only_doubt KIND: the benchmark fails a strict run for that alone, until the line is pasted.
only_doubt() {
  strictly 8
  never_says slower
  holds $results/speed.comparison.json ".outcome == \"unproven\" and ([.doubts[].kind] | unique) == [\"$1\"]"
  against main 0
  { printf 'version: 1\naccept:\n' && jq -r '.doubts[].remedy' $results/speed.comparison.json; } >src/myelin.yaml
  strictly 0
  says "100% tests passed"
  holds $results/speed.comparison.json 'all(.doubts[]; .accepted)'
}

test_a_case_that_fails_in_the_base_has_no_verdict() {
  uses 'add_library(work work.c)'
  printf '%s\n' 'int fixed(void);' \
    'MYELIN_BENCHMARK(second, b) { if (!fixed()) __builtin_trap(); while (myelin_next(b)) work(1); }' >>src/bench.c
  echo 'int fixed(void) { return 0; }' >>src/work.c
  branch
  sed -i 's/return 0/return 1/' src/work.c
  configure
  build
  only_doubt no_verdict
}

test_a_setting_that_both_sides_would_get_is_read_both_ways() {
  uses 'add_library(work work.c)'
  printf '%s\n' '#include "chain.h"' '#include <stdlib.h>' \
    'uint64_t work(uint64_t value) { return chain(value, getenv("SAFE") ? 50000 : 10000); }' >src/work.c
  branch
  sed -i 's/CONTRACT c.yaml/& ENVIRONMENT SAFE=1/' src/CMakeLists.txt
  configure
  build
  only_doubt workload_changed
}

test_a_benchmark_that_does_less_hides_no_slower_code() {
  uses 'add_library(work work.c)'
  sed -i 's/value = work(value);/for (int i = 0; i < 5; i++) &/' src/bench.c
  branch
  sed -i 's/i < 5/i < 1/' src/bench.c
  set_work 50000
  configure
  build
  against main 8
  holds $results/speed.comparison.json '[.cases[] | .class, .reading != null] == ["pass", false, "fail", true]'
}

test_nor_does_a_smaller_count_in_a_header_of_its_own() {
  uses 'add_library(work work.c)'
  sed -i -e '1a #include "sizes.h"' -e 's/value = work(value);/for (int i = 0; i < ROUNDS; i++) &/' src/bench.c
  echo '#define ROUNDS (2 + 3) /* of work */' >src/sizes.h
  branch
  echo '#define ROUNDS 1' >src/sizes.h
  set_work 50000
  configure
  build
  against main 8
  says "hash: slower by"
}

test_nor_one_in_a_header_that_has_functions_too() {
  uses 'add_library(work work.c)'
  sed -i -e '1a #include "helper.h"' -e 's/value = work(value);/for (int i = 0; i < rounds(); i++) &/' src/bench.c
  echo 'static int rounds(void) { return 5; }' >src/helper.h
  branch
  sed -i s/5/1/ src/helper.h
  set_work 50000
  configure
  build
  against main 8
  says "hash: slower by"
}

test_nor_less_input_that_looks_like_code_beside_code_that_does_not() {
  uses 'add_library(work work.c)' 'add_compile_definitions(INPUT="${CMAKE_SOURCE_DIR}/big.js")'
  sed -i -e '1a #include <stdio.h>' -e 's/^    while/    int rounds = fgetc(fopen(INPUT, "r")) - 48;\n&/' \
    -e 's/value = work(value);/for (int i = 0; i < rounds; i++) &/' src/bench.c
  mv src/work.c src/work.kernel
  echo '#include "work.kernel"' >src/work.c
  echo 5 >src/big.js
  branch
  echo 1 >src/big.js
  sed -i s/10000/50000/ src/work.kernel
  configure
  build
  against main 8
  says "hash: slower by"
}

test_an_ancestor_is_not_the_merge_base() {
  uses 'add_library(work work.c)'
  commit src
  echo 'not C' >>src/work.c
  branch
  set_work 10001
  configure
  build
  only_doubt other_base
}

test_an_entry_survives_a_squash_and_counts_only_once() {
  uses 'add_library(work work.c)'
  branch
  sed -i s/60%/70%/ src/c.yaml
  printf '%s\n' 'version: 1' 'accept:' '  - {subject: speed, kind: weakening, reason: a noisy runner}' >src/myelin.yaml
  commit src
  configure
  build
  strictly 0
  git -C src branch -f main
  sed -i s/70%/80%/ src/c.yaml
  strictly 8
  says weakened_gate
}

test_a_kept_base_follows_a_new_declaration() {
  uses 'add_library(work work.c)'
  cat >src/work.c <<'END'
#include "chain.h"
#include <stdio.h>
uint64_t work(uint64_t value)
{
    static int steps;
    return steps || fscanf(fopen(FILE_NAME, "r"), "%d", &steps) == 1 ? chain(value, steps) : 0;
}
END
  # shellcheck disable=SC2016
  echo 'target_compile_definitions(work PRIVATE FILE_NAME="${CMAKE_SOURCE_DIR}/steps.txt")' >>src/CMakeLists.txt
  echo 10000 >src/steps.txt
  branch
  echo 50000 >src/steps.txt
  configure
  build
  strictly 8
  holds $results/speed.comparison.json '[.doubts[].kind] == ["workload_changed"]'
  printf '%s\n' 'version: 1' 'base: {own: steps.txt}' >src/myelin.yaml
  against main 8
  says "hash: slower by" "base.own now has steps.txt"
  printf '%s\n' 'version: 1' 'base: {shared: steps.txt}' >src/myelin.yaml
  against main 0
  holds $results/speed.comparison.json '.doubts == []'
}

test_ordinary_changes_raise_no_doubt() {
  uses 'add_library(work work.c)' 'add_executable(tool tool.c)' 'myelin_add_benchmark(whole COMMAND tool CONTRACT c.yaml)'
  echo 'int main(void) { return 0; }' >src/tool.c
  branch
  set_work 9000
  echo notes >src/untracked.txt
  echo 'MYELIN_BENCHMARK(fresh, b) { while (myelin_next(b)) work(1); }' >>src/bench.c
  configure
  build
  strictly 0
  report
  never_says doubt
}

run_tests "$@"
