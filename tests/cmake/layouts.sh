#!/usr/bin/env bash
# A close verdict is confirmed over fresh link layouts.
source "$(dirname "$0")/consumer.bash"
comparison=build/myelin-results/speed.comparison.json

# change HERE ELSEWHERE: commits the project, and then makes its work take HERE steps at the address
# that the build gives it, and ELSEWHERE steps at any other.
change() {
  (cd src && contract "budget: {relative: ${budget:-25%}}" "run: {layouts: ${layouts:-auto}}")
  commit src
  cat >src/work.c <<END
#include "chain.h"
#include <stdlib.h>
extern char __ehdr_start __attribute__((visibility("hidden")));
uint64_t work(uint64_t value)
{
    static uintptr_t linked;
    linked = linked ? linked : strtoul(getenv("LINKED"), NULL, 16);
    return chain(value, (uintptr_t)work - (uintptr_t)&__ehdr_start == linked ? $1 : $2);
}
END
  build
  LINKED=$(nm build/speed build/*.so 2>/dev/null | awk '$2 == "T" && $3 == "work" { print $1 }') || true
  export LINKED MYELIN_BENCH_ENFORCE_BUDGET=1
}

is_only_unlucky() {
  change 20000 10000
  against HEAD 0 -V
  says "as it happens to be linked, but" "link layouts)"
  holds $comparison '.cases[0] | .class == "pass" and .over_layouts and .linked_relative_delta > 0.25'
  same "$(find build -name '*myelin-layout*')" ""
}

test_an_unlucky_layout_fails_nothing() { # portable
  uses 'add_library(work work.c)'
  configure
  is_only_unlucky
}

test_a_shared_library_is_relinked_too_under_make() { # portable
  uses 'add_library(work SHARED work.c)'
  configure -G 'Unix Makefiles'
  is_only_unlucky
}

test_lld_links_layouts() {
  needs ld.lld
  uses 'add_link_options(-fuse-ld=lld)' 'add_library(work work.c)'
  configure
  is_only_unlucky
}

test_a_project_that_links_with_gold_gets_layouts() {
  needs ld.gold
  uses 'add_link_options(-fuse-ld=gold)' 'add_library(work work.c)'
  configure
  is_only_unlucky
}

test_a_lucky_layout_hides_no_slowdown() {
  uses 'add_library(work work.c)'
  configure
  budget=5% change 10000 20000
  against HEAD 8
  says "hash: slower by" "link layouts), over the budget of 5%"
}

test_with_layouts_off_the_programs_decide_as_linked() {
  uses 'add_library(work work.c)'
  configure
  layouts=off change 20000 10000
  against HEAD 8
  says "pairs of processes), over the budget of 25%"
}

test_a_program_that_cannot_be_relinked_says_why_and_still_fails() {
  uses 'add_library(work work.c)'
  echo "add_custom_command(TARGET speed POST_BUILD COMMAND sed -i s/process.has/PROCESS-HAS/ \$<TARGET_FILE:speed> VERBATIM)" >>src/CMakeLists.txt
  configure
  change 20000 10000
  against HEAD 8
  says "linking speed again does not give the same code" "pairs of processes), over the budget"
}

test_a_change_to_the_docs_gets_a_short_look() { # portable
  uses 'add_library(work SHARED work.c named.c)'
  echo 'const char *named(void) { return __FILE__; }' >src/named.c
  commit src
  echo words >src/README
  commit src
  local generator
  for generator in Ninja 'Unix Makefiles'; do
    rm -rf build
    set_work 10000
    configure -DCMAKE_BUILD_TYPE=RelWithDebInfo -G "$generator"
    build
    against HEAD~ 0
    holds $comparison '.outcome == "passed" and (.cases[0] | .short_look and .pairs < 8)'
    # The code keeps its size.
    set_work 10001
    build
    against HEAD~ 0
    holds $comparison '.cases[0] | (.short_look | not) and .pairs >= 8'
  done
}

test_the_budgets_are_a_contract_and_take_layouts_into_account() {
  uses 'add_library(work work.c)'
  commit src
  # Half of all layouts take twice as long.
  printf '#include "chain.h"\nuint64_t work(uint64_t value) { return chain(value, (uintptr_t)work & 64 ? 20000 : 10000); }\n' >src/work.c
  configure
  build --target myelin-budgets
  says "link layouts"
  sed -n '/^--- # speed/,$p' "$OUTPUT" >src/c.yaml
  bench 0
  build --target myelin-accept
  bench 0
  holds $comparison '.cases[0].budget.relative > 0.5'
}

run_tests "$@"
