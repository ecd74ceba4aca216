#!/usr/bin/env bash
# ctest runs that are killed, can't write, or overlap. No old result may pass for a new one.
source "$(dirname "$0")/consumer.bash"
source "$(dirname "$0")/../faults.bash"
results=build/myelin-results

two_benchmarks() {
  project C 'find_package(Myelin REQUIRED)' 'add_library(work work.c)' \
    'myelin_add_benchmark(one SOURCES bench.c LIBRARIES work CONTRACT c.yaml)' \
    'myelin_add_benchmark(two SOURCES bench.c LIBRARIES work CONTRACT c.yaml)' "$@"
  (cd src && contract 'run: {samples: 8}' 'budget: {relative: 100000%}')
  configure
  build
  bench 0 -E stuck
  build --target myelin-accept
  cp -r src/myelin-baselines kept
  bench 0 -E stuck
}

# The words of a test, as ctest would run it.
words_of() {
  mapfile -t words < <(ctest --test-dir build --show-only=json-v1 | jq -r --arg name "$1" '.tests[] | select(.name == $name) | .command[]')
}

start_again() {
  rm -rf $results
  cp -r whole $results
  expect 0 "${begin[@]}"
}

only_this_run_counts() {
  all_whole $results
  expect 0 myelin report $results
  never_says "two:"
  if [[ $(jq -r .run_id $results/one.manifest.json 2>/dev/null) == "$(<$results/run.id)" ]]; then
    says "one: passed"
  else
    never_says passed
    expect 2 myelin accept $results
  fi
  diff -r kept src/myelin-baselines
  start_again
}

test_a_killed_benchmark_is_named_and_its_old_result_is_not_used() {
  two_benchmarks
  mv $results whole
  words_of myelin.begin
  begin=("${words[@]}")
  start_again
  words_of bench.one
  at_each_write signal=KILL only_this_run_counts "${words[@]}"
  at_each_write error=ENOSPC only_this_run_counts "${words[@]}"
}

test_a_killed_ctest_takes_its_runner_with_it() {
  two_benchmarks 'myelin_add_benchmark(stuck COMMAND sh -c "echo >started; sleep 100")'
  STARTED_BY=$OUTPUT ctest --test-dir build -R stuck >/dev/null &
  eventually test -e build/started
  kill -KILL $!
  eventually none_is_marked
  expect 0 myelin report $results
  says "stuck: unproven (1 not reached)"
  bench 0 -E stuck
}

# When ctest dies at once, the step that it started finds some other parent, which lives on.
test_the_next_run_neither_waits_for_an_orphan_nor_keeps_its_litter() {
  two_benchmarks
  words_of myelin.begin
  expect 0 "${words[@]}"
  touch $results/.myelin-abcdef
  expect 0 timeout 60 ctest --test-dir build -L bench --no-tests=error
  absent $results/.myelin-abcdef
}

test_a_run_that_did_not_begin_reports_nothing() {
  two_benchmarks
  expect 0 ctest --test-dir build -R myelin.report
  report
  says "nothing ran"
}

test_on_a_full_disk_the_last_run_is_not_reported_again() {
  small_disk $results
  two_benchmarks
  # Removing the old results must free no room.
  cp -al $results/. $results/.held 2>/dev/null || true
  fill_disk $results
  bench 8
  says "No space left on device"
  rm $results/.filler
  expect 0 myelin report $results
  never_says passed
  expect 2 myelin accept $results
  diff -r kept src/myelin-baselines
  bench 0
}

test_a_read_only_results_folder_fails_the_run() { # portable
  two_benchmarks
  cp -r $results before
  chmod a-w $results
  expect 8 unprivileged ctest --test-dir build -L bench --no-tests=error --output-on-failure
  says "Permission denied"
  never_says "one: passed"
  chmod u+w $results
  diff -r -x '.*' before $results
}

test_two_ctests_take_turns() { # portable
  two_benchmarks
  local round name pids
  for ((round = 0; round < 5; round++)); do
    pids=()
    for name in one two; do
      ctest --test-dir build -R "bench.$name" -V >$name.log &
      pids+=($!)
    done
    wait "${pids[0]}"
    wait "${pids[1]}"
    # Each report has its own benchmark, once more than the benchmark's own output, and no other.
    same "$(grep -cE ': (one|two): ' one.log) $(grep -c ': one: passed' one.log)" "2 2"
    same "$(grep -cE ': (one|two): ' two.log) $(grep -c ': two: passed' two.log)" "2 2"
  done
  bench 0 --repeat until-fail:2
  diff -r kept src/myelin-baselines
}

test_a_base_whose_build_was_killed_is_built_again() {
  # shellcheck disable=SC2016
  project C 'find_package(Myelin REQUIRED)' \
    'add_custom_command(OUTPUT made.c COMMAND sh ${CMAKE_SOURCE_DIR}/make.sh ${CMAKE_SOURCE_DIR})' \
    'myelin_add_benchmark(speed SOURCES bench.c made.c)' 'target_include_directories(speed PRIVATE .)'
  # shellcheck disable=SC2016
  printf '%s\n' 'echo "half a" >made.c' '[ -z "$STALL" ] || { trap "" TERM; echo >"$STALL"; sleep 100; }' 'cp "$1/work.c" made.c' >src/make.sh
  commit src
  set_work 10001
  expect 0 cmake -S src -B build -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=Release -DMyelin_DIR="$BUILD"
  build
  export MYELIN_AGAINST=main
  STALL=$PWD/stalled STARTED_BY=$OUTPUT ctest --test-dir build -L bench >/dev/null &
  eventually test -e stalled
  pkill -KILL -P $!
  wait
  eventually none_is_marked
  bench 0
  holds $results/speed.comparison.json '.cases[0].pairs > 0'
}

run_tests "$@"
