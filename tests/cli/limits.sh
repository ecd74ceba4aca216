#!/usr/bin/env bash
source "$(dirname "$0")/../lib.sh"
source "$(dirname "$0")/../oversize.bash"

# ASan reserves terabytes of addresses, so it can't run under a cap.
capped() (
  grep -q __asan_init "$MYELIN" || ulimit -v $((1024 * 1024))
  myelin "$@"
)

is_refused() {
  expect 2 capped "${@:3}"
  says "$2"
}

test_each_limit_is_named_within_1_gib() {
  each_oversize is_refused
}

test_a_file_on_the_limit_is_read() {
  rows 100000 '{"skipped": [], "notes": [{}], "schema_version": 1, "cases": [' '{"name": "c%d", "samples_us": [1]}' ']}' >big
  expect 0 capped accept big --to base.json
  # Repetitions are not cases.
  rows 100002 '{"context": {}, "benchmarks": [' '{"name": "r%d", "run_name": "a", "real_time": 1}' ']}' >big
  expect 0 capped report big
}

test_a_cut_trace_is_not_taken_for_a_large_one() {
  head -c 20M /dev/zero | gzip | head -c -9 >cut.gz
  printf '\xFF\xFF\xFF\xFF' >>cut.gz
  one_gate 'kind: layer_kernels, layers: a, trace: cut.gz'
  expect 1 myelin check c.yaml
  never_says limit
}

test_running_out_of_memory_is_not_blamed_on_the_file() { # plain
  ! grep -q __asan_init "$MYELIN" || exit 77
  rows 3000000 '[' '%d' ']' >big
  ulimit -v $((100 * 1024))
  expect 2 myelin report big
  says "big: needs more memory"
}

run_tests "$@"
