#!/usr/bin/env bash
source "$(dirname "$0")/consumer.bash"
unset MYELIN_EXPLAIN GITHUB_WORKSPACE CI_PROJECT_DIR WORKSPACE

# A shared library of twenty functions, committed, and then with the thirteenth made slower.
# Clang would inline them, and a build without -g can then name only their caller.
twenty_functions() {
  uses 'add_library(work SHARED work.c)'
  local i
  {
    echo '#include "chain.h"'
    for i in {1..20}; do printf '__attribute__((noinline)) uint64_t step_%s(uint64_t value)\n{\n    return chain(value, %s);\n}\n' "$i" $((1000 + i)); done
    echo "uint64_t work(uint64_t value) { $(printf 'value = step_%s(value); ' {1..20}) return value; }"
    echo 'uint64_t again(uint64_t value) { return step_13(value); }'
  } >src/work.c
  commit src
}

slow_one_down() {
  sed -i s/1013/41013/ src/work.c
  commit src
  build
}

test_a_red_check_opens_with_the_function_and_its_command_repeats_it() { # portable
  twenty_functions
  configure
  slow_one_down
  local folder=$PWD
  GITHUB_WORKSPACE=$folder INPUT_AGAINST=HEAD~ GITHUB_STEP_SUMMARY=summary expect 1 "$SOURCE/ci/action/run"
  says "::error file=work.c,line=50," "Why: step_13 at work.c:50"
  head -n 8 summary | grep -qF 'The time went to step_13.'
  local repeat profile
  repeat=$(jq -r '.commands[0].repeat' build/myelin-results/speed.comparison.json)
  profile=$(jq -r '.commands[0].profile' build/myelin-results/speed.comparison.json)
  [[ $repeat$profile != *"$folder"* ]] || fail "a command has the runner's own path: $repeat; $profile"
  MYELIN_EXPLAIN=never expect 8 bash -c "$repeat"
  says "hash: slower by"
  profile=${profile/--time 5s/--time 10ms}
  expect 0 bash -c "${profile#* -- }"
  says "hash "
}

test_a_confirmed_stored_failure_is_explained() {
  twenty_functions
  configure
  build
  bench 0
  build --target myelin-accept
  slow_one_down
  MYELIN_BENCH_ENFORCE_BUDGET=1 bench 8
  says "The time went to step_13." "change interval"
}

run_tests "$@"
