#!/usr/bin/env bash
# `myelin diff` in a CMake project.
# shellcheck disable=SC2016
source "$(dirname "$0")/consumer.bash"

# The project is src/, and is built in src/build.
start() {
  uses 'add_library(work work.c)' "$@"
  echo /build/ >src/.gitignore
  commit src
  cd src || exit 1
  export Myelin_DIR=$BUILD
}

first_line() { myelin diff "$@" 2>../progress | sed -n 1p; }

test_it_configures_builds_and_answers_first() { # portable
  start
  (cd .. && set_work 5000)
  expect 0 first_line
  says "faster: speed/hash -" "; 1 passed"
  expect 0 cat ../progress
  says "building the working tree" "from HEAD" "running bench.speed, 1 of 1"

  (cd .. && set_work 50000)
  expect 0 first_line
  says "slower: speed/hash +" "1 to look at"
  expect 1 myelin diff --strict
  expect 1 myelin diff --strict --format markdown
  says "## " "slower: speed/hash"

  (cd .. && set_work 10000)
  echo 'int unrelated;' >>work.c
  expect 0 first_line --strict --precision 1%
  says "no clear change in 1 case"
}

test_with_no_edit_the_revision_is_the_default_branch() {
  start
  expect 77 myelin diff
  says "nothing to compare"
  git checkout -q -b change
  (cd .. && set_work 50000 && commit src)
  mkdir inner
  cd inner || exit 1
  expect 1 myelin diff --strict
  says "paired against main"
  git branch -q -m main trunk
  expect 2 myelin diff
  says "name a revision"
  expect 2 myelin diff mian
  says "'mian' is neither"
  never_says building
}

test_a_filter_chooses_cases_and_has_to_match_one() {
  start 'myelin_add_benchmark(tool COMMAND true)'
  (cd .. && set_work 50000)
  expect 1 myelin diff --strict --filter 'ha*'
  holds build/myelin-results/speed.comparison.json '.cases | length == 1'
  absent build/myelin-results/tool.comparison.json
  expect 2 myelin diff --filter nothing
  says "--filter nothing matches no case"
}

test_a_tree_that_does_not_build_is_not_measured() {
  start
  echo 'broken here' >>work.c
  expect 2 myelin diff
  says "the working tree does not build" "broken here"
}

test_it_builds_what_the_default_target_leaves_out_and_runs_fixtures() {
  start 'add_executable(apart EXCLUDE_FROM_ALL bench.c)' 'target_link_libraries(apart work Myelin::bench)' \
    'myelin_add_benchmark(apart TARGET apart)' 'add_test(NAME make COMMAND touch made)' 'add_test(NAME clean COMMAND mv made cleaned)' \
    'set_tests_properties(make PROPERTIES FIXTURES_SETUP data)' 'set_tests_properties(clean PROPERTIES FIXTURES_CLEANUP data)' \
    'set_tests_properties(bench.apart PROPERTIES FIXTURES_REQUIRED data)'
  (cd .. && set_work 50000)
  expect 1 myelin diff --strict
  holds build/myelin-results/apart.comparison.json '.cases[0].class == "fail"'
  [[ -e build/cleaned ]]
}

test_a_muted_test_counts_all_the_same() {
  start
  (cd .. && set_work 50000)
  echo 'set_tests_properties(bench.speed PROPERTIES WILL_FAIL ON)' >>CMakeLists.txt
  expect 1 myelin diff --strict
  says "slower: speed/hash"
}

run_tests "$@"
