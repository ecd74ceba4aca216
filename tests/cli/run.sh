#!/usr/bin/env bash
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted
steady=$PROGRAMS/steady
manifest=benchmark_results.manifest.json
comparison=benchmark_results.comparison.json

test_the_manifest_describes_each_case() {
  contract 'cases: {described: {dims: {n: [5, 6], mode: fast, rate: 0.5}}}'
  VARIANT=$'avx\t2' expect 0 myelin run --contract c.yaml --filter described -n 20 --seed 18446744073709551615 -- "$steady"
  holds $manifest '[.cases[].name] == ["described/mode=fast/n=5/rate=0.5", "described/mode=fast/n=6/rate=0.5"]'
  holds $manifest '.cases[0] | .input_dimensions == {n: 5} and .parameters == {mode: "fast", rate: 0.5}
    and .kernel_variant == "avx\t2" and .flops == 10 and .samples == 20 and .batch_iterations > 1
    and .timer == "monotonic"'
  holds $manifest '[.. | objects | keys_unsorted == keys] | all'
  holds $manifest '([.device[], .power_clock[], .git[]] | unique) == [null] and .toolchain.host_os == "linux"'
  same "$(grep -c '"seed":.18446744073709551615' $manifest)" 3
  absent $comparison
}

test_samples_come_from_fresh_processes_in_turn() {
  contract 'run: {processes: 4, samples: 10}'
  TRACE=trace expect 0 myelin run --contract c.yaml --filter work --filter described -- "$steady"
  same "$(cut -d' ' -f1 trace | xargs)" "work described work described work described work described"
  same "$(cut -d' ' -f2 trace | sort -u | wc -l)" 8
  holds $manifest '.cases[0] | .samples == 10 and .processes == 4 and .seed == null'
}

test_a_slow_starter_serves_every_case_from_one_process() {
  contract 'run: {processes: 2, samples: 8}'
  START_US=150000 TRACE=trace expect 0 myelin run --contract c.yaml --filter work --filter described -- "$steady"
  same "$(cut -d' ' -f2 trace | uniq -c | awk '{print $1}' | xargs)" "2 2"
}

test_only_single_threaded_cases_are_pinned() { # native
  TRACE=trace expect 0 myelin run -n 4 --filter work --filter threaded -- "$steady"
  holds $manifest '[.cases[].pinned] == [true, false]'
  same "$(awk '{print $1, $4}' trace | sort -u | xargs)" "threaded $(nproc) work 1"
  contract 'run: {pin: false}'
  expect 0 myelin run -n 4 --contract c.yaml --filter work -- "$steady"
  holds $manifest '.cases[0].pinned == false'
}

test_paused_time_is_left_out() {
  expect 0 myelin run -n 10 --filter paused -- "$steady"
  holds $manifest '.cases[0].max_us | round == 5'
}

test_the_time_limit_stops_a_case_at_min_samples() {
  expect 0 myelin run --time-limit 1ns --min-samples 5 --filter work -- "$steady"
  holds $manifest '.cases[0] | .samples == 5 and .processes == 1'
}

test_smoke_runs_one_iteration_and_is_no_baseline() {
  contract 'enforce: true' 'cases: {work: {ceiling: 1ns}}'
  TRACE=trace expect 0 myelin run --smoke --contract c.yaml --filter work -- "$steady"
  same "$(cut -d' ' -f3 trace)" 1
  expect 2 myelin accept $manifest --to base.json
  says "smoke run"
}

test_each_failure_is_named_and_the_rest_still_run() {
  real_clock
  contract 'run: {samples: 8, processes: 2}' 'cases: {hangs: {run: {timeout: 500ms}}}'
  expect 1 myelin run --contract c.yaml -- "$PROGRAMS/unruly"
  says "crashes: crashed with SIGABRT (Aborted) in its loop" "last words" \
    "hangs: hung (no answer within the timeout of 500 ms)" "exits: exited with status 0 during set-up" \
    "fails: wrong sum: 7" "fails_afterwards: the result is wrong" "never_loops: the body never reached" \
    "leaves_early: the body left its myelin_next() loop early" "loops_twice: the body has a second" \
    "stays_paused: an iteration ended after myelin_pause()" "dies_at_exit: exited with status 3 after" "skips: skipped: needs AVX-512"
  holds $manifest '[.cases[].name] == ["chatters"] and (.failed | length) == 10 and (.skipped | length) == 1'
  eventually all_dead pids
}

test_no_child_outlives_a_killed_runner() {
  "$MYELIN" run --filter hangs -- "$PROGRAMS/unruly" &
  eventually test -s pids
  kill -KILL $!
  eventually all_dead pids
  absent $manifest
}

test_nothing_measured_is_never_a_pass() {
  expect 77 myelin run --filter skips -- "$PROGRAMS/unruly"
  expect 2 myelin run --filter nothing -- "$steady"
  says "leave no case"
  expect 2 myelin run -- true
  says "exited with status 0 before it listed its cases"
  expect 2 myelin run -- ./missing
  says "./missing: cannot run: No such file"
  expect 2 myelin run --enforce-budget -n 8 --filter work -- "$steady"
  says "nothing to enforce"
  expect 2 myelin run --enforce-budget --baseline empty/ -n 8 --filter work -- "$steady"
  expect 0 myelin run --baseline empty/ -n 8 --filter work -- "$steady"
  says "no baseline for this machine" "myelin accept"
  expect 2 myelin run --baseline mistyped -n 8 --filter work -- "$steady"
  holds $comparison '.rejections[0].reason == "baseline_read_failure"'
}

test_contract_and_body_must_agree() {
  contract 'cases:' '  described:' '    dims: {nn: 1}'
  expect 2 myelin run --contract c.yaml --filter described -- "$steady"
  says "c.yaml:4:12: described never asks for the dimension 'nn'; did you mean 'n'?"
  contract 'cases: {described: {dims: {n: 1.5}}}'
  expect 2 myelin run --contract c.yaml --filter described -- "$steady"
  says "takes 'n' as a whole number, not '1.5'"
  contract 'cases: {wrok: {}}'
  expect 2 myelin run --contract c.yaml --filter described -- "$steady"
  says "did you mean 'work'?"
  absent $manifest
}

test_a_slowdown_fails_only_when_enforced() {
  local run=(myelin run --filter work -n 10 --noisy-dispersion 100 --baseline base/)
  expect 0 "${run[@]}" -- "$steady"
  expect 0 myelin accept $manifest --to base
  STEPS=300000 expect 0 "${run[@]}" -- "$steady"
  says "would fail if enforced"
  STEPS=300000 MYELIN_BENCH_ENFORCE_BUDGET=' Yes ' expect 1 "${run[@]}" -- "$steady"
  says "work: the median rose from" "over the budget of 10% and 2 us"
  holds $manifest '.cases[0].samples == 30'
  expect 0 myelin compare base $manifest --noisy-dispersion 100 -o later
  same "$(jq -c .cases later.comparison.json)" "$(jq -c .cases $comparison)"
  expect 0 myelin run --filter work -n 8 -- "$steady"
  absent $comparison
}

test_a_passing_burst_fails_nothing() {
  local run=(myelin run --filter work -n 20 --noisy-dispersion 100 --budget-relative 5)
  expect 0 "${run[@]}" -o base -- "$steady"
  SLOW_ENTRIES=10 TRACE=trace expect 0 "${run[@]}" --enforce-budget --baseline base.manifest.json -- "$steady"
  holds $comparison '.cases[0] | .class == "pass" and .current_n == 60'
  holds $manifest '.cases[0].samples_us | . == sort and first < last'
}

test_an_output_never_replaces_an_input() {
  expect 0 myelin run -n 8 --filter work -o base -- "$steady"
  cp base.manifest.json kept
  expect 2 myelin run --filter work -o ./base --baseline base.manifest.json -- "$steady"
  says "would overwrite the input"
  cmp kept base.manifest.json
}

test_private_text_is_masked() {
  HOME=/home/dev VARIANT='/home/dev/x ghp_0123456789abcdef' expect 0 myelin run -n 1 --filter described --json -- "$steady"
  # shellcheck disable=SC2016
  holds "$OUTPUT" '.cases[0].kernel_variant == "$HOME/x [masked]"'
}

test_usage_mistakes_are_named() {
  expect 2 myelin run --warmpu 3 -- "$steady"
  says "did you mean '--warmup'?"
  expect 2 myelin run --enforce -- "$steady"
  says "did you mean '--enforce-budget'?"
  expect 2 myelin run --base x -- "$steady"
  says "did you mean '--baseline'?"
  expect 2 myelin run -n 0 -- "$steady"
  says "--iterations:"
  expect 2 myelin run --budget-abs-us -1 -- "$steady"
  MYELIN_BENCH_ENFORCE_BUDGET=ture expect 2 myelin run -- "$steady"
  says "MYELIN_BENCH_ENFORCE_BUDGET" "'ture'"
  expect 2 myelin comapre
  says "did you mean 'compare'?"
  expect 0 myelin run --list --exclude 'p*' -- env "$steady"
  same "$(flat)" "work described threaded "
}

test_a_benchmark_runs_by_hand() {
  expect 0 "$steady" --filter described --dim n=7
  says "median" "described" "n=7 mode=plain"
  expect 1 "$PROGRAMS/unruly" --filter=fails
  says "failed: wrong sum: 7"
  expect 77 "$PROGRAMS/unruly" --filter skips
  expect 2 "$steady" --filter nothing
}

run_tests "$@"
