#!/usr/bin/env bash
# Ordinary Google Benchmark programs and files that are easy to misread. ODD may name a build of
# programs/google_odd.cpp with another version of the library.
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted
odd=${ODD:-$PROGRAMS/google_odd}
manifest=benchmark_results.manifest.json comparison=benchmark_results.comparison.json

google() { expect "$1" myelin run --harness google -n 8 "${@:2}" -- "$odd"; }

test_a_slow_first_iteration_does_not_leave_the_clock_timed() { # slow
  cp "$odd" old
  cp "$odd" new
  echo >>new
  expect 1 myelin run --harness google --filter lazy --enforce-budget --budget-relative 100% --against ./old -- ./new
  says "lazy: slower by"
  local old
  for old in "" 1; do
    [[ ! $old ]] || export OLD=1
    expect 0 myelin run --harness google -n 8 --filter lazy -o base -- ./old
    expect 0 myelin run --harness google -n 8 --filter lazy -- ./new
    holds $manifest ".cases[0].min_us > 2 * $(jq '.cases[0].min_us' base.manifest.json) and .cases[0].max_us < 100"
  done
}

test_banners_are_no_cases_and_twins_are_two() {
  local listed=$'lazy\ntwin/manual_time\ntwin/manual_time#2\nrow[1]/manual_time\nrow1/manual_time\npool/process_time'
  same "$(myelin run --harness google --list -- "$odd" --benchmark_format=json)" "$listed"
  same "$(FAREWELL=1 myelin run --harness google --list -- "$odd")" "$listed"
  google 0 --filter twin
  holds $manifest '[.cases[].median_us | round] == [100, 900] and .library_version != null'
  holds $manifest '.cases[0].metrics | map([.metric, .values[0]]) == [["real_time", 7], ["threads", 4]]'
}

test_a_name_with_brackets_is_no_glob_and_an_idle_filter_is_named() {
  contract 'cases: {"row[1]/manual_time": {ceiling: 1us}}'
  google 1 --contract c.yaml --enforce-budget --filter 'row*'
  holds $comparison '[.limits[].name] == ["row[1]/manual_time"]'
  google 0 --filter 'row[1]' --filter 'row[01]' --filter 'copy<int[4]>/*' --exclude row1
  holds $manifest '[.cases[].name] == ["row[1]/manual_time"]'
  says "the filter 'copy<int[4]>/*' selects no case"
  never_says "filter 'row"
  expect 0 myelin compare $manifest $manifest --filter 'row[1]' --filter gone
  says "1 pass" "the filter 'gone' selects no case"
}

test_a_case_with_process_time_is_never_pinned() {
  google 0 --filter pool
  holds $manifest ".cases[0] | .pinned == false and (.metrics[0].values | min) == $(nproc)"
}

# file NAME VERSION TIME...: a registration of `scan` for each time, in shuffled rows.
file() {
  jq -n --arg name "$1" --arg version "$2" '{context: ({library_version: $version} | map_values(select(. != ""))),
    benchmarks: [range(8) as $run | $ARGS.positional | to_entries | reverse[] |
      {name: $name, run_name: $name, run_type: "iteration", family_index: .key, per_family_instance_index: 0, real_time: .value, time_unit: "us"}]}' \
    --jsonargs "${@:3}"
}

test_files_keep_twins_apart() {
  file scan "" 100 200 100 >old.json
  file scan "" 100 200 1000 >new.json
  expect 1 myelin compare old.json new.json --enforce-budget --json
  holds "$OUTPUT" '[.cases[] | select(.class == "fail").name] == ["scan#3"] and (.cases | length) == 3'
}

test_another_version_is_named_and_gives_threads_no_verdict() {
  file scan/threads:2 "" 50 >old.json
  file scan/threads:2 v1.9.5 100 >new.json
  expect 0 myelin accept old.json --to base.json
  expect 1 myelin compare base.json new.json --enforce-budget
  says harness_version_mismatch "older than v1.8.4 -> v1.9.5"
  never_says "1 fail"
  expect 1 myelin compare base.json new.json --enforce-budget --ignore library_version
  says "1 fail"
  sed -i s/threads:2/threads:1/ old.json new.json
  expect 1 myelin compare old.json new.json --enforce-budget
  says "1 fail" "library_version was older than v1.8.4 and is now v1.9.5"
}

test_a_main_with_its_own_reporters_is_listed() {
  expect 0 myelin run --harness google --list -- "$odd"
  local usual
  usual=$(<"$OUTPUT")
  REPORTERS=1 expect 0 myelin run --harness google --list -- "$odd"
  same "$(<"$OUTPUT")" "$usual"
}

run_tests "$@"
