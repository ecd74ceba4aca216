#!/usr/bin/env bash
# The last test judges all that was planned, whatever CTest is told about the others.
source "$(dirname "$0")/consumer.bash"
results=build/myelin-results
export MYELIN_BENCH_ENFORCE_BUDGET=1

# A branch that is five times slower, and a second benchmark that stays green.
slower_branch() {
  uses 'add_library(work work.c)' 'myelin_add_benchmark(other SOURCES bench.c same.c CONTRACT c.yaml)'
  cp src/work.c src/same.c
  commit src
  git -C src checkout -qb change
  set_work 50000
  configure
}

# with LINE...: the base's CMakeLists.txt and these lines.
with() {
  git -C src checkout -q main -- CMakeLists.txt
  printf '%s\n' "$@" >>src/CMakeLists.txt
  build
}

test_no_property_mutes_a_failure() { # portable
  slower_branch
  local property
  for property in 'WILL_FAIL ON' 'PASS_REGULAR_EXPRESSION .' 'SKIP_RETURN_CODE 1' 'SKIP_REGULAR_EXPRESSION speed'; do
    with "set_tests_properties(bench.speed PROPERTIES $property)"
    against main 8
    says "myelin.report (Failed)" "hash: slower by"
    never_says "bench.speed (Failed)"
  done
}

test_a_test_that_is_kept_from_running_is_a_doubt() { # portable
  slower_branch
  local line
  # shellcheck disable=SC2016
  for line in 'set_tests_properties(bench.speed PROPERTIES DISABLED ON)' \
    'file(WRITE ${CMAKE_BINARY_DIR}/CTestCustom.cmake "set(CTEST_CUSTOM_TESTS_IGNORE bench.speed)")'; do
    with "$line"
    MYELIN_STRICT=1 against main 8
    holds $results/@project.comparison.json '[.doubts[] | .subject, .kind] == ["speed", "not_run"]'
  done
}

test_a_test_that_the_run_leaves_out_is_no_doubt() { # portable
  slower_branch
  build
  MYELIN_STRICT=1 against main 0 -R other
  MYELIN_STRICT=1 against main 0 -E speed
  absent $results/@project.comparison.json
}

test_the_last_test_cannot_be_muted_or_dropped() { # portable
  slower_branch
  local both='set_tests_properties(bench.speed PROPERTIES WILL_FAIL ON)'
  # shellcheck disable=SC2016
  with "$both" 'file(WRITE ${CMAKE_BINARY_DIR}/CTestCustom.cmake "set(CTEST_CUSTOM_TESTS_IGNORE myelin.report)")'
  against main 8
  says "CTest leaves out the test myelin.report"
  rm build/CTestCustom.cmake
  with "$both" 'set_tests_properties(myelin.report PROPERTIES WILL_FAIL ON)'
  against main 8
  says "would hide a failure"
  with "$both" 'set_tests_properties(myelin.begin PROPERTIES WILL_FAIL ON)' 'set_tests_properties(myelin.report PROPERTIES DISABLED ON)'
  MYELIN_STRICT=1 against main 8
  says "myelin.begin has the property WILL_FAIL"
  with "$both"
  echo 'set(CTEST_CUSTOM_TESTS_IGNORE myelin.begin myelin.report)' >build/CTestCustom.cmake
  MYELIN_STRICT=1 against main 8
  says "a strict run needs the test myelin.begin"
}

test_a_script_of_the_build_cannot_change_what_was_asked_for() { # portable
  slower_branch
  build
  local setting
  for setting in 'MYELIN_STRICT} 0' 'MYELIN_AGAINST} HEAD' 'MYELIN_FILTER} none'; do
    echo "set(ENV{$setting)" >build/CTestCustom.cmake
    MYELIN_STRICT=1 against main 8
    says "${setting%\}*} has changed since ctest was started"
  done
  with 'set_tests_properties(myelin.begin bench.speed myelin.report PROPERTIES PASS_REGULAR_EXPRESSION ".*")'
  echo 'set(ENV{MYELIN_STRICT} 0)' >build/CTestCustom.cmake
  MYELIN_STRICT=1 against main 8
}

test_a_fixture_of_the_projects_own_keeps_ours() { # portable
  slower_branch
  set_work 10001
  with 'add_test(NAME data COMMAND true)' 'set_tests_properties(data PROPERTIES FIXTURES_SETUP corpus)' \
    'set_tests_properties(bench.speed bench.other PROPERTIES FIXTURES_REQUIRED corpus)'
  MYELIN_STRICT=1 against main 0
  says "out of 5" myelin.begin myelin.report
}

test_a_stale_build_stops_before_anything_is_built_or_timed() {
  uses 'add_library(work work.c)'
  commit src
  configure
  build
  set_work 50000
  against main 8
  says stale_build
  absent $results/speed.manifest.json
  same "$(find build -mindepth 2 -name CMakeCache.txt)" ""
}

run_tests "$@"
