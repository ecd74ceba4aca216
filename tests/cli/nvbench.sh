#!/usr/bin/env bash
# HARNESS nvbench, against the stand-in for an NVBench program.
source "$(dirname "$0")/../gpu.bash"

set_up() {
  fake_gpu
  export FAKE_NVBENCH=${1:-copy:1,2 sort:1 on_host}
  cp "$SOURCE/tests/fakes/nvbench" old
  cp old same
  cp old slower-104
  # A byte more, or the sides would get only a short look.
  echo | tee -a same >>slower-104
  contract 'run: {processes: 3}'
}

# run CODE [OPTION...] -- PROGRAM [ARGUMENT...]
run() {
  : >nvbench-launches
  expect "$1" myelin run --harness nvbench --contract c.yaml "${@:2}"
}

launches() { sed 's/ --jsonbin .*//' nvbench-launches; }

test_cpu_only_states_are_read_whatever_their_device() {
  set_up 'on_host copy:1 on_host_too'
  ./old --devices 0 --jsonbin n.json >log
  expect 0 myelin compare n.json n.json --enforce-budget --json
  holds "$OUTPUT" '[.cases[] | [.name, .current_median_us]] == [["on_host", 976.5625], ["copy/size=1", 976.5625], ["on_host_too", 976.5625]]
    and (.warnings | join("") | contains("devices") | not)'
  edit n.json '.benchmarks[0].states[0] += {summaries: null, is_skipped: true, skip_reason: "no input"}'
  expect 0 myelin compare n.json n.json --json
  holds "$OUTPUT" '[.cases[].name] == ["copy/size=1", "on_host_too"] and .unclassed[0].reason == "no input"'
  run 0 -- ./old
  holds $manifest '[.cases[] | [.timer, .gpu != null]] == [["nvbench_cpu_only", false], ["nvbench_cold", true], ["nvbench_cpu_only", false]]'
}

test_every_device_of_a_file_is_compared() {
  set_up 'copy:1 on_host'
  cp old slower-second
  ./old --jsonbin old.json >log
  ./slower-second --jsonbin new.json >log
  expect 1 myelin compare old.json new.json --budget-relative 2% --enforce-budget --json
  holds "$OUTPUT" '[.cases[] | .name, .class] == ["copy/size=1", "pass", "copy/size=1/device=1", "fail", "on_host", "pass"]'
  ./old --devices 0 --jsonbin one.json >log
  expect 1 myelin compare old.json one.json --enforce-budget
  says "copy/size=1/device=1"
  jq '.devices[1].name = "Another"' old.json >other.json
  expect 1 myelin compare old.json other.json --enforce-budget
  says "parameters.device" "Another"
  jq '.benchmarks[0].states[0] += {summaries: null, is_skipped: true, skip_reason: "too small"}' old.json >skips.json
  expect 0 myelin compare skips.json skips.json --json
  holds "$OUTPUT" '[.cases[].name] == ["copy/size=1/device=1", "on_host"]'
}

test_states_of_one_name_are_numbered() {
  set_up 'copy:1,1 copy:1'
  local names='["copy/size=1", "copy/size=1#2", "copy/size=1#3"]'
  ./old --devices 1 --jsonbin n.json >log
  expect 0 myelin compare n.json n.json --enforce-budget --json
  holds "$OUTPUT" "[.cases[].name] == $names"
  run 0 -- ./old
  holds $manifest "[.cases[].name] == $names"
}

test_a_run_measures_and_locks_the_devices_that_its_arguments_choose() {
  set_up copy:1
  local choice names locks
  while IFS='|' read -r choice names locks; do
    rm -f myelin-gpu-*.lock
    # shellcheck disable=SC2086
    run 0 -- ./old $choice
    same "$(jq -r '.cases[].name' $manifest | xargs)" "$names"
    same "$(echo myelin-gpu-*.lock | grep -o 'gpu-a.' | xargs)" "$locks"
  done <<'END'
|copy/size=1|gpu-a1
--devices 1|copy/size=1|gpu-a0
-b copy -d 1|copy/size=1|gpu-a0
--devices all|copy/size=1 copy/size=1/device=1|gpu-a0 gpu-a1
--devices [0:1]|copy/size=1 copy/size=1/device=1|gpu-a0 gpu-a1
--devices [1,0]|copy/size=1 copy/size=1/device=0|gpu-a0 gpu-a1
END
  run 2 -- ./old --devices 7
  says "Unrecognized device id"
}

test_a_second_device_that_is_slower_or_unfit_is_not_green() {
  set_up copy:1
  { cat old && echo; } | install /dev/stdin slower-second
  contract 'budget: {relative: 2%}'
  run 1 --enforce-budget --against ./old -- ./slower-second --devices all
  holds $comparison '[.cases[].class] == ["pass", "fail"]'
  contract 'run: {processes: 1}' 'cases: {"*": {ceiling: 1s}}'
  FAKE_GPU=lost_board=0 run 0 --enforce-budget -- ./old
  FAKE_GPU=lost_board=0 run 2 --enforce-budget -- ./old --devices all
  holds $manifest '.cases[1].unfit != null'
}

test_a_state_whose_every_sample_was_dropped_is_unfit_and_not_failed() {
  set_up
  ./old --devices 0 --jsonbin base.json >log
  FAKE_GPU=mhz=900 ./old --devices 0 --jsonbin n.json >log
  expect 0 myelin compare base.json n.json
  says "copy/size=1: no verdict, as the runner was unfit: the GPU was throttled in every one"
  expect 2 myelin compare base.json n.json --enforce-budget
  expect 2 myelin accept n.json --to kept.json
}

test_launches_are_short_shared_and_only_of_what_is_chosen() {
  set_up
  run 0 --filter 'sort*' -- ./old
  local short='--devices 0 --timeout 0.833333 --no-batch --stopping-criterion sample-count --target-samples 34'
  same "$(launches)" "$(printf '%s\n' "$short" "$short --benchmark 1" "$short --benchmark 1")"
  holds $manifest '.cases[0] | .samples == 100 and .processes == 3'
  run 0 -- ./old --timeout 7 -b copy --devices 1 -b sort
  same "$(launches | uniq -c | xargs)" "3 --timeout 7 ${short/--timeout 0.833333 /} -b copy --devices 1 -b sort"
}

test_the_profiling_command_is_for_the_failed_benchmark_whatever_the_arguments_choose() {
  set_up 'copy:1 scan:2 sort:3'
  contract 'run: {processes: 1}' 'cases: {"sort*": {ceiling: 1us}}'
  local given added
  while IFS='|' read -r given added; do
    # shellcheck disable=SC2086
    run 1 --enforce-budget -- ./old $given
    says "--launch-count 10 ./old $given$added --profile --devices 0 --axis size=3"
  done <<'END'
|--benchmark 2
-b 2|
-b 1 --benchmark 2|
-b 2 -b 0| --benchmark 2
END
}

test_an_older_nvbench_or_the_users_own_criterion_is_bounded_by_time_alone() {
  set_up copy:1
  FAKE_GPU=old_nvbench run 0 -- ./old
  same "$(launches | tail -n 1)" "--devices 0 --timeout 0.833333 --benchmark 0"
  run 0 -- ./old --min-time 0.1
  holds $manifest '.cases[0].samples == 100'
  run 2 -- ./old --nonsense
  says "Unrecognized command-line argument: \`--nonsense\`"
}

test_no_state_pays_for_a_whole_launch() {
  set_up copy:1,2,3,4,5,6
  contract 'run: {time_limit: 0.5s}' 'budget: {relative: 2%}'
  FAKE_GPU=state_s=0.02 run 0 --enforce-budget --against ./old -- ./same
  holds $comparison '[.cases[].class] == [range(6) | "pass"]'
  same "$(launches | wc -l)" 16
  run 1 --enforce-budget --against ./old -- ./slower-104
  holds $comparison '[.cases[].class] == [range(6) | "fail"]'
}

test_a_copy_is_traced_under_the_lock_that_the_run_holds() {
  set_up copy:1
  cp old copy
  expect 0 timeout 100 "$MYELIN" run --harness nvbench --enforce-budget --against ./old -- ./copy
}

test_the_hang_timeout_is_for_one_state() { # slow
  set_up "copy:$(seq -s, 25)"
  contract 'run: {timeout: 2s, processes: 1}'
  FAKE_GPU=state_s=0.1 run 0 -- ./old
  FAKE_GPU=state_s=60 run 2 -- ./old
  says "did not finish within 2 s"
}

test_the_gpus_health_is_watched() { # slow
  set_up
  run 0 -o base -- ./old
  holds base.manifest.json '.cases[0] | .unfit == null and .gpu.highest_temperature == 41 and .gpu.lowest_clock_mhz == 1980'
  local quirk message
  while IFS='|' read -r quirk message; do
    FAKE_GPU=$quirk run 2 --baseline base.manifest.json --enforce-budget -- ./old
    says "$message"
    holds $comparison '[.unfit[].case_name] == ["copy/size=1", "copy/size=2", "sort/size=1"]'
  done <<'END'
events=0x40|throttled, at 1980 of 1980 MHz (hardware_thermal)
mhz=900 events=4|throttled, at 900 of 1980 MHz (power_cap)
others=1 utilization=90|90% busy
needs_reset|the GPU requires a reset
END
  FAKE_GPU='mhz=900 events=4' run 2 --enforce-budget --against ./old -- ./slower-104
  FAKE_GPU=hot_for=2 run 0 --baseline base.manifest.json --enforce-budget -- ./old
}

test_a_locked_clock_lowers_nvbenchs_threshold() {
  set_up copy:1
  FAKE_GPU='mhz=1320 events=0' run 0 -- ./old
  holds $manifest '.power_clock.locked_clock_mhz == 1320 and (.cases[0] | .unfit == null and .samples == 100)'
  [[ $(launches | tail -n 1) == *"--throttle-threshold 50 "* ]] || fail "$(launches)"
}

run_tests "$@"
