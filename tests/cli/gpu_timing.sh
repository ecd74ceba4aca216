#!/usr/bin/env bash
# GPU cases against the stand-in driver, whose time is a counter: the figures here are exact.
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted
manifest=benchmark_results.manifest.json
comparison=benchmark_results.comparison.json

# run CODE [OPTION...]
run() {
  [[ -e c.yaml ]] || contract 'run: {processes: 2, samples: 8, warmup: 1}'
  expect "$1" myelin run --contract c.yaml "${@:2}" -- "$PROGRAMS/on_gpu"
}

calls() { sed -n "$1p" calls-1 | xargs -d '\n'; }

test_each_sample_is_flushed_blocked_queued_and_released_in_order() {
  fake_gpu
  run 0 --filter kernel
  same "$(calls 1,6)" "wait flush event work event wait"
  same "$(calls 7,12)" "flush myelin_block event* work* event* wait"
  holds $manifest '.cases[0] | .samples_us == [range(8) | 250] and .timer == "cuda_events" and .cache == "cold" and .stream_blocked'
  if command -v ptxas >/dev/null; then expect 0 ptxas -arch sm_90 -o out module-1; fi
  rm calls-1
  contract 'run: {cache: warm, warmup: 0}'
  run 0 --filter kernel
  same "$(calls 6,10)" "myelin_block event* work* event* wait"
  holds $manifest '.cases[0] | .cache == "warm" and .max_us == 250'
}

test_pauses_waits_and_faults_are_each_their_own_case() {
  fake_gpu
  run 1
  says "faults: the body's GPU work failed with 700: CUDA_ERROR_ILLEGAL_ADDRESS" "includes launch delay: waits"
  holds $manifest '[.cases[] | [.name, .median_us, .stream_blocked]] == [["kernel", 250, true], ["paused", 250, true], ["waits", 255, false]]'
  expect 0 "$PROGRAMS/on_gpu" --filter kernel
  says "250 us"
}

test_with_no_gpu_a_case_skips_unless_one_is_required() {
  CUDA_VISIBLE_DEVICES='' run 77
  says "kernel: skipped: there is no usable GPU"
  holds $manifest '.device.name == null'
  CUDA_VISIBLE_DEVICES='' MYELIN_REQUIRE_GPU=1 run 1
}

test_the_manifest_has_the_device_that_was_used() {
  fake_gpu
  CUDA_VISIBLE_DEVICES=1 run 0 --filter kernel -o base
  holds base.manifest.json '(.device | (.uuid | startswith("a0")) and .sm_arch == "sm_90" and .driver_version == "590.48.01" and .vram_total_mb == 81080)
    and .power_clock == {persistence_mode: "Enabled", power_limit_w: 700, graphics_clock_mhz: null, memory_clock_mhz: null}
    and .cases[0].gpu.highest_temperature == 40'
  FAKE_GPU='mig watts=350 set_clocks' run 1 --filter kernel --baseline base.manifest.json --enforce-budget
  says hardware_identity_mismatch "power_clock.power_limit_w: 700 -> 350"
  holds $manifest '(.device.uuid | startswith("c1")) and .power_clock.graphics_clock_mhz == 1200'
  rm calls-*
  expect 0 myelin run --filter work -n 1 -- "$PROGRAMS/steady"
  holds $manifest '.device.uuid == null'
}

test_a_passing_throttle_is_dropped_and_a_lasting_one_is_unfit() {
  fake_gpu
  FAKE_GPU=hot_for=6 run 0 --filter kernel -o base
  holds base.manifest.json '.cases[0] | .gpu.dropped_samples == 4 and .samples == 8 and .unfit == null'
  FAKE_GPU='mhz=900 events=2' run 0 --filter kernel --baseline base.manifest.json --enforce-budget
  FAKE_GPU='mhz=900 events=4' run 0 --filter kernel --baseline base.manifest.json
  says "unfit runner" "throttled, at 900 of 1980 MHz (power_cap)"
  holds $comparison '.cases == [] and .rejections == [] and .unfit[0].case_name == "kernel" and .gate_passed'
  holds $manifest '.cases[0] | .gpu.dropped_samples == 50 and .samples == 8'
  expect 2 myelin compare base.manifest.json $manifest --enforce-budget
  expect 2 myelin accept $manifest --to kept.json
  expect 0 myelin accept $manifest --to kept.json --force
}

test_another_programs_load_is_unfit_and_its_idle_context_is_not() {
  fake_gpu
  FAKE_GPU=others=1 run 0 --filter kernel -o base
  holds base.manifest.json '.cases[0] | .gpu.other_processes == 1 and .unfit == null'
  FAKE_GPU='others=1 utilization=90' run 2 --filter kernel --baseline base.manifest.json --enforce-budget
  says "90% busy"
}

test_a_paired_run_catches_four_percent() {
  fake_gpu
  cp "$PROGRAMS/on_gpu" slower
  expect 1 myelin run --filter kernel --budget-relative 2% --enforce-budget --against "$PROGRAMS/on_gpu" -- ./slower
  says "slower by +4.0%"
  FAKE_GPU=mhz=900 expect 2 myelin run --filter kernel --enforce-budget --against "$PROGRAMS/on_gpu" -- ./slower
  says "unfit to judge"
}

is_waiting() { grep -Eq -- "-> FLOCK .* $1 " /proc/locks; }

test_a_second_job_waits_for_the_device_until_its_holder_dies() {
  fake_gpu
  run 0 --filter kernel
  rm calls-1 $manifest
  (exec 9<"$(echo myelin-gpu-a1*.lock)" && flock 9 && touch held && exec sleep 60) &
  local holder=$!
  eventually test -e held
  "$MYELIN" run --filter kernel -- "$PROGRAMS/on_gpu" >/dev/null &
  eventually is_waiting $!
  absent calls-1
  kill -KILL $holder
  wait $!
  holds $manifest '.cases[0].samples == 100'
}

run_tests "$@"
