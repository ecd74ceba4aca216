#!/usr/bin/env bash
# What is measured beside time, and the outcome that everything adds up to.
source "$(dirname "$0")/../lib.sh"
comparison=benchmark_results.comparison.json

# run CODE PROGRAM [OPTION...]: with a time budget that nothing misses.
run() { expect "$1" myelin run -n 8 --contract c.yaml --harness command --name tool --budget-relative 100000% --noisy-dispersion 100000% "${@:3}" -- "./$2"; }

programs() {
  echo 'const char table[SIZE] = {1}; int main(int argc, char **argv) { return table[argc]; }' >t.c
  cc -DSIZE=100000 t.c -o small
  cc -DSIZE=110000 t.c -o large
}

test_code_size_is_held_exactly_stored_and_paired() {
  programs
  contract 'metrics: {code_size: {relative: 2%}}'
  run 0 small -o base
  holds base.comparison.json '.outcome == "not_compared" and .metrics[0].class == "measured"'
  run 0 small --baseline base.manifest.json --enforce-budget
  run 1 large --baseline base.manifest.json --enforce-budget
  says "tool: code_size" "over the budget of 2%"
  holds $comparison '.outcome == "failed" and (.metrics[0] | .case == "tool" and .metric == "code_size" and .unit == "B"
    and .better == "lower" and .class == "fail" and .current - .baseline == 10000)'
  run 1 large --against ./small --enforce-budget
  run 0 small --against ./large --enforce-budget
  echo 'cases: {tool: {metrics: {code_size: {relative: 20%}}}}' >>c.yaml
  run 0 large --baseline base.manifest.json --enforce-budget
}

test_a_metric_that_was_not_measured_is_named_and_never_passes() {
  programs
  printf '#!/bin/sh\n' >script
  chmod +x script
  contract
  run 0 small -o base
  contract 'metrics: {code_size: {relative: 2%}}'
  run 1 small --baseline base.manifest.json --enforce-budget
  says missing_baseline_metric
  run 1 script --baseline base.manifest.json --enforce-budget
  says missing_current_metric "code_size: size:"
  holds $comparison '.metrics[0].current == null'
  expect 1 myelin compare base.manifest.json base.manifest.json --contract c.yaml --enforce-budget
  says "code_size: the run does not have it"
  contract 'metrics: {code_sise: {relative: 2%}}'
  run 2 small
  says "c.yaml:2:11:" "did you mean 'code_size'"
}

run_tests "$@"
