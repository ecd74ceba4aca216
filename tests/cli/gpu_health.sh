#!/usr/bin/env bash
# Clocks and neighbours that the stand-in driver shows in ways that are easy to misread.
source "$(dirname "$0")/../gpu.bash"
# shellcheck disable=SC2034
CLOCK=scripted

stored() { habits "$1" --filter plain --baseline base.manifest.json --enforce-budget "${@:2}"; }

test_a_locked_clock_is_recorded_and_compared_when_both_sides_have_one() {
  fake_gpu
  FAKE_GPU='mhz=1410 events=0' habits 0 --filter plain -o base
  holds base.manifest.json '.power_clock.locked_clock_mhz == 1410 and (.cases[0] | .unfit == null and .samples == 12)'
  FAKE_GPU='mhz=1410 events=0' stored 0
  never_says locked
  FAKE_GPU='mhz=1710 events=0' stored 1
  says power_clock_mismatch "power_clock.locked_clock_mhz: 1410 -> 1710"
  stored 0
  says "locked at 1410 MHz in the baseline, and not seen to be in the current run"
  holds $manifest '.power_clock.locked_clock_mhz == null'
  FAKE_GPU='mhz=1410 events=0' against 1 slower --filter plain
  says "slower by +100"
}

test_a_power_capped_card_is_held_to_cudas_clock_and_not_to_its_highest() {
  fake_gpu
  FAKE_GPU='top=2100 rated=1695 mhz=1440 events=4' habits 0 --filter plain
  holds $manifest '.power_clock.locked_clock_mhz == null and (.cases[0] | .unfit == null and .gpu.dropped_samples == 0)'
}

test_a_capped_card_gets_a_rest_and_a_rising_clock_gets_work() {
  fake_gpu
  FAKE_GPU='mhz=900 events=4 slow_for=0.3' habits 0 --filter plain
  holds $manifest '.cases[0] | .unfit == null and .gpu.lowest_clock_mhz == 1980 and .gpu.dropped_samples < 30'
  FAKE_GPU='mhz=900 events=0 slow_for=0.3' habits 0 --filter plain
  holds $manifest '.power_clock.locked_clock_mhz == null and (.cases[0] | .unfit == null and .gpu.lowest_clock_mhz == 1980)'
}

test_a_hidden_neighbour_makes_the_run_unfit_and_not_slow() {
  local quirk
  fake_gpu
  habits 0 --filter plain -o base
  for quirk in neighbour_after=2 neighbour_after=3 'neighbour_after=2 neighbour_until=3'; do
    rm contexts-1
    FAKE_GPU=$quirk stored 2
    says "unfit to judge" "100% busy with another program's work"
    holds $manifest '.cases[0].gpu.other_processes == 0'
  done
  expect 2 myelin accept $manifest --to kept.json
  rm contexts-1
  FAKE_GPU=neighbour_after=5 against 2 same --filter plain
}

test_a_hidden_neighbour_from_the_start_is_not_taken_for_scrubbing() {
  fake_gpu
  FAKE_GPU=neighbour_after=0 habits 0 --filter plain
  holds $manifest '.cases[0].unfit | contains("busy")'
}

test_the_load_of_ecc_scrubbing_is_waited_out() {
  fake_gpu
  FAKE_GPU=scrub_for=2.5 habits 0 --filter plain
  holds $manifest '.cases[0].unfit == null'
}

test_a_load_that_nobody_could_be_causing_is_passed_over() {
  fake_gpu
  FAKE_GPU=utilization=100 against 1 slower --filter plain
  says "slower by +100"
}

run_tests "$@"
