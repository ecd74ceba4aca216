#!/usr/bin/env bash
# The runner by hand: killed, out of disk, and unable to write.
source "$(dirname "$0")/../faults.bash"
# shellcheck disable=SC2034
CLOCK=scripted
steady=$PROGRAMS/steady
run=("$MYELIN" run --name steady -n 8 --filter work --budget-relative 1000 --baseline base/ -o out/x -- "$steady")

record_and_run() {
  expect 0 "${run[@]}"
  expect 0 myelin accept out/x.manifest.json --to base
  expect 0 "${run[@]}"
  cp -r base kept
  export STEPS=10001
}

# A manifest never lies beside another run's comparison, or without its own.
results_are_sound() {
  all_whole out
  diff -r base kept
  if [[ -e out/x.manifest.json ]]; then
    same "$(jq -s '.[0].cases[0].median_us == .[1].cases[0].current_median_us' out/x.{manifest,comparison}.json)" true
  fi
  # So each run has a median of its own.
  STEPS=$((STEPS + 1))
}

test_a_kill_at_200_random_moments_leaves_whole_files_and_no_child() { # slow plain
  record_and_run
  mkdir tmp
  export TMPDIR=$PWD/tmp
  cp "$steady" old
  local plain=("${run[@]}")
  # Each starts a process of its own, as a benchmark's helper would.
  # shellcheck disable=SC2034,SC2016
  local wrapped=("${run[@]::${#run[@]}-1}" sh -c 'sleep 60 & exec "$0"' "$steady") \
    paired=("$MYELIN" run --filter threaded --time-limit 100ms --against ./old -o out/p -- "$steady") \
    google=("$MYELIN" run -n 8 --harness google --filter work -o out/g -- "$PROGRAMS/google")
  local kind
  for kind in plain wrapped paired google; do
    local -n command=$kind
    kill_at_random 50 results_are_sound "${command[@]}"
  done
  same "$(ls -A tmp)" ""
  expect 0 "${plain[@]}"
}

test_a_kill_at_each_step_of_writing_leaves_whole_files() {
  record_and_run
  at_each_write signal=KILL results_are_sound "${run[@]}"
}

nothing_is_hidden() { same "$(find out -name '.*')" ""; }

test_an_interrupt_leaves_no_temporary_file() {
  record_and_run
  at_each_write signal=TERM nothing_is_hidden "${run[@]}"
}

is_as_before() {
  same "$code" 2
  says "No space left on device"
  diff -r out before
}

test_a_failed_write_is_exit_2_and_keeps_both_old_results() {
  record_and_run
  cp -r out before
  CALLS=fsync at_each_write error=ENOSPC is_as_before "${run[@]}"
}

is_old_or_new() {
  cmp -s base/steady/*.json kept/steady/*.json || cmp base/steady/*.json out/x.manifest.json
  cp kept/steady/* base/steady
}

test_a_baseline_is_the_old_one_or_the_new_one() {
  record_and_run
  at_each_write signal=KILL is_old_or_new "$MYELIN" accept out/x.manifest.json --to base
  at_each_write error=ENOSPC is_old_or_new "$MYELIN" accept out/x.manifest.json --to base
}

test_a_full_disk_damages_nothing() {
  small_disk disk
  cd disk || exit
  record_and_run
  contract 'gates: {g: {kind: ndjson, lines: 1}}'
  cp -r out before
  fill_disk .
  expect 2 "${run[@]}"
  says "out/x." "No space left on device"
  expect 2 myelin accept out/x.manifest.json --to base
  expect 2 myelin report out --output out/report.md
  expect 2 myelin check c.yaml --output out
  diff -r out before
  diff -r base kept
}

test_a_read_only_folder_is_refused_before_measuring() {
  record_and_run
  cp -r out before
  chmod a-w out base/steady
  TRACE=trace expect 2 unprivileged "${run[@]}"
  says "out" "Permission denied"
  absent trace
  expect 2 unprivileged "$MYELIN" accept out/x.manifest.json --to base
  chmod u+w out base/steady
  diff -r out before
  diff -r base kept
}

test_a_gate_that_cannot_run_leaves_no_old_pass() {
  echo '{}' >in
  contract 'gates: {g: {kind: ndjson, file: in, lines: 1, fields: []}}'
  expect 0 myelin check c.yaml --output out
  truncate -s 17M in
  expect 2 myelin check c.yaml --output out
  absent out/g.gate.json
}

run_tests "$@"
