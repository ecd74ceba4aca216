#!/usr/bin/env bash
source "$(dirname "$0")/../lib.sh"
comparison=benchmark_results.comparison.json

test_a_calibrated_profile_gives_each_case_its_place_under_the_roofline() {
  fake_gpu
  expect 0 myelin calibrate --json
  holds "$OUTPUT" '(.cpu | .peak_gflops >= .single_thread_gflops and .single_thread_gflops > 0 and .single_thread_bw_gbps > 0)
    and (.gpu | (.peak_tflops_fp32 | round) == 60 and (.memory_bw_gbps | round) == 3000)'
  if command -v ptxas >/dev/null; then expect 0 ptxas -arch sm_90 -o out module-1; fi
  test -s ~/.config/myelin/hardware.toml
  expect 0 myelin run -n 8 --filter kernel -- "$PROGRAMS/on_gpu"
  says "1500 - memory-bound, 50% of the roofline"
  # So many operations for each byte that no calibration puts the ridge beyond them.
  contract 'cases: {described: {dims: {n: 100000}}}'
  expect 0 myelin run -n 8 --contract c.yaml --filter described -- "$PROGRAMS/steady"
  says "compute-bound"
  expect 2 myelin run -n 8 --filter described --enforce-budget -- "$PROGRAMS/steady"
  says "nothing to enforce"
}

test_a_contract_that_needs_a_profile_says_how_to_make_one() {
  contract 'cases: {described: {min_roofline: 99%}}'
  expect 2 myelin run --contract c.yaml -- "$PROGRAMS/steady"
  says "c.yaml:2:35:" "myelin calibrate"
  mkdir -p ~/.pmat
  printf '%s\n' '[cpu]' 'simd = "Avx2"' 'peak_gflops = 1e6' 'memory_bw_gbps = 1e6' >~/.pmat/hardware.toml
  expect 1 myelin run --contract c.yaml -n 8 --filter described --enforce-budget -- "$PROGRAMS/steady"
  says "of the compute roof, under the minimum of 99%"
  holds $comparison '.limits[0] | .bottleneck == "compute" and .roofline_fraction < 0.01 and (.passed | not)'
  echo oops >>~/.pmat/hardware.toml
  expect 2 myelin run --contract c.yaml -- "$PROGRAMS/steady"
  expect 0 myelin run -n 8 --filter described -- "$PROGRAMS/steady"
  says "the hardware profile was passed over"
}

run_tests "$@"
