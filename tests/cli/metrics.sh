#!/usr/bin/env bash
# Code size, counters and at_most, and what all metrics share.
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted
source "$SOURCE/tests/counted.bash"

# tool CODE PROGRAM [OPTION...]
tool() { run "$1" "$2" tool --harness command --name tool "${@:3}"; }

programs() {
  echo 'const char table[SIZE] = {1}; int main(int argc, char **argv) { return table[argc]; }' >t.c
  cc -DSIZE=100000 t.c -o small
  cc -DSIZE=110000 t.c -o large
}

test_code_size_is_held_exactly_stored_and_paired() {
  programs
  contract 'metrics: {code_size: {relative: 2%}}'
  tool 0 small -o base
  holds base.comparison.json '.outcome == "not_compared" and .metrics[0].class == "measured"'
  tool 0 small --baseline base.manifest.json --enforce-budget
  tool 1 large --baseline base.manifest.json --enforce-budget
  says "tool: code_size" "over the budget of 2%"
  holds $comparison '.outcome == "failed" and (.metrics[0] | .case == "tool" and .metric == "code_size" and .unit == "B"
    and .better == "lower" and .class == "fail" and .current - .baseline == 10000)'
  tool 1 large --against ./small --enforce-budget
  tool 0 small --against ./large --enforce-budget
  echo 'cases: {tool: {metrics: {code_size: {relative: 20%}}}}' >>c.yaml
  tool 0 large --baseline base.manifest.json --enforce-budget
}

test_a_metric_that_was_not_measured_is_named_and_never_passes() {
  programs
  printf '#!/bin/sh\n' >script
  chmod +x script
  contract
  tool 0 small -o base
  contract 'metrics: {code_size: {relative: 2%}}'
  tool 1 small --baseline base.manifest.json --enforce-budget
  says missing_baseline_metric
  tool 1 script --baseline base.manifest.json --enforce-budget
  says missing_current_metric "is not a 64-bit ELF file"
  holds $comparison '.metrics[0].current == null'
  expect 1 myelin compare base.manifest.json base.manifest.json --contract c.yaml --enforce-budget
  says "code_size: the run does not have it"
  contract 'metrics: {code_sise: {relative: 2%}}'
  tool 2 small
  says "c.yaml:2:11:" "did you mean 'code_size'"
}

test_code_size_leaves_out_paths_and_refuses_a_shell() {
  mkdir -p "a/folder/whose/name/is/$(printf 'long%.0s' {1..50})" b
  local folder
  for folder in a/*/*/*/*/* b; do
    echo 'const char *file = __FILE__; int main(int argc, char **argv) { return !file[argc]; }' >"$folder/t.c"
    cc "$PWD/$folder/t.c" -Wl,-rpath,"$PWD/$folder" -o "${folder%%/*}.out"
  done
  contract 'metrics: {code_size: {relative: 0%}}'
  tool 0 a.out --against ./b.out --enforce-budget
  contract 'metrics: {code_size: {ceiling: 1GiB}}'
  expect 1 myelin run -n 8 --contract c.yaml --harness command --enforce-budget -- sh -c ./b.out
  says "which is not the project's"
}

test_a_counter_is_held_in_its_direction() {
  counted old
  counted new -DEXTRA=1
  contract 'metrics: {ratio: {better: higher, relative: 5%}}' 'cases: {reports: {metrics: {ratio: {relative: 1%}}}}'
  run 0 old reports -o base
  says "ratio=2.5, loss=-4"
  run 1 new reports --baseline base.manifest.json --enforce-budget
  says "reports: ratio fell by 0.05, from 2.5 to 2.45 (-2.0%), over the budget of 1%"
  row ratio '.better == "higher" and .class == "fail"'
  run 1 new reports --against ./old --enforce-budget
  run 0 old reports --against ./new --enforce-budget
  # The baseline has every counter, asked for or not.
  contract 'metrics: {loss: {relative: 20%}}'
  run 1 new reports --baseline base.manifest.json --enforce-budget
  row loss '.baseline == -4 and .relative_delta == 0.25'
  contract 'metrics: {ratio: {better: higher, floor: 2.48}}'
  run 0 old reports --enforce-budget
  run 1 new reports --enforce-budget
  says "is 2.45, under the floor of 2.48"
}

test_a_counter_may_be_added_and_may_not_go_missing() {
  counted old
  counted new -DEXTRA=1
  contract 'metrics: {added: {relative: 0%}}'
  run 0 new reports --against ./old --strict
  says "added was not compared, as the base has no value"
  holds $comparison '.metrics[0].class == "new" and .outcome == "undecided"'
  run 2 old reports --against ./new
  says "c.yaml:2:11: unknown metric 'added'" "no case sets such a counter"
  run 1 new reports,none --against ./old --enforce-budget
  says "none: missing_current_metric" "added: the case sets no such counter"
}

test_bad_metrics_and_counters_get_clear_errors() {
  counted old
  contract 'cases: {reports: {dims: {parts: 0}}}'
  run 1 old reports
  says "the counter 'ratio' is inf, and must be a finite number"
  local line cause
  while IFS='|' read -r line cause; do
    contract "$line"
    run 2 old 'reports,vector'
    says "c.yaml:2:" "$cause"
  done <<'END'
metrics: {alocations: {relative: 0%}}|did you mean 'allocations'
metrics: {ration: {relative: 0%}}|did you mean 'ratio'
metrics: {time: {relative: 0%}}|unknown metric 'time'
metrics: {ratio: {better: higher}}|needs 'relative', 'ceiling' or 'floor'
metrics: {allocations: {better: higher, relative: 0%}}|only a counter takes this key
metrics: {ratio: {source: valgrind, relative: 0%}}|only instructions have a 'source'
metrics: {peak_memory: {ceiling: 64MB}}|(B, KiB, MiB or GiB)
cases: {vector: {at_most: {share: 40%, of: scaler}}}|did you mean 'scalar'
cases: {vector: {at_most: {share: 40%, of: vector}}}|another case than 'vector' itself
cases: {vector: {at_most: {share: 40%}}}|needs the key 'of'
END
}

test_google_benchmarks_counters_are_held_live_and_in_files() { # slow
  c++ -O2 -DSCRIPTED_CLOCK "$SOURCE/tests/programs/counted_google.cpp" -lbenchmark -pthread -o old
  c++ -O2 -DSCRIPTED_CLOCK -DEXTRA=1 "$SOURCE/tests/programs/counted_google.cpp" -lbenchmark -pthread -o new
  contract 'metrics: {ratio: {better: higher, relative: 1%}}'
  run 1 new objects --harness google --against ./old --enforce-budget
  row ratio '.baseline == 2.5 and .current == 2.45'
  local side
  for side in old new; do
    ./$side --benchmark_filter=objects --benchmark_min_time=0.001 --benchmark_repetitions=8 --benchmark_out=$side.json >/dev/null 2>&1
  done
  expect 1 myelin compare old.json new.json --contract c.yaml --enforce-budget --budget-relative 100000%
  says "objects: ratio fell"
  contract 'metrics: {broken: {ceiling: 1}}'
  run 1 old objects --harness google --enforce-budget
  says "broken: the counter is not a finite number"
  contract 'cases: {short: {at_most: {share: 50%, of: long/2000}}}'
  run 0 old short --harness google --enforce-budget
  row at_most '.class == "pass"'
}

test_at_most_needs_no_baseline_and_follows_a_sweep() {
  counted old
  counted new -DEXTRA=1
  contract 'cases:' '  "[sv][ce][ac]*": {dims: {n: [10, 1000]}, at_most: {share: 60%, of: scalar}}'
  run 0 old vector,scalar --enforce-budget
  holds $comparison '.outcome == "passed" and [.metrics[] | [.case, .counted_by, .class, .high < 0.6]]
    == [["vector/n=10", "scalar/n=10", "pass", true], ["vector/n=1000", "scalar/n=1000", "pass", true]]'
  run 1 new vector/n=10 --enforce-budget -o slow
  says "of the time of scalar/n=10, over its at_most of 60%"
  expect 1 myelin compare slow.manifest.json slow.manifest.json --contract c.yaml --enforce-budget
  says "over its at_most"
  NO_SCALAR=1 run 1 old vector --enforce-budget
  says "scalar/n=10 was skipped: it is turned off"
  NO_VECTOR=1 run 1 old vector,scalar --enforce-budget
  says "at_most: the case was skipped"
  echo '  vector: {optional: true}' >>c.yaml
  NO_VECTOR=1 run 0 old vector,scalar --against ./new --enforce-budget
}

test_an_accept_entry_covers_metrics_in_a_paired_run_alone() {
  counted old
  counted new -DEXTRA=1
  contract 'metrics: {allocations: {relative: 0%}}' 'cases: {none: {accept: {relative: 99%, reason: a lookup}}}'
  expect 0 myelin run --contract c.yaml --filter none -o base -- ./old
  sed -i 's/99%/100000%/' c.yaml
  run 0 new none --against ./old --enforce-budget
  says "(accepted: a lookup)"
  run 1 new none --baseline base.manifest.json --enforce-budget
}

test_every_format_shows_a_metric_and_keeps_users_text_as_text() {
  counted old
  counted new -DEXTRA=1
  contract 'metrics: {ratio: {better: higher, relative: 1%, unit: "=<i>|"}, peak_memory: {relative: 50%}}'
  run 1 new reports --against ./old --enforce-budget
  says "1 metric over budget, 1 metric within budget" "2.5 2.45 -2.0% higher" MiB
  expect 0 myelin report $comparison --format markdown
  says "| Verdict | Metric | Baseline | Current | Change | Better |" "| 2.5 | 2.45 | -2.0% | higher |"
  never_says "<i>"
  expect 0 myelin report $comparison --format html
  says "reports: ratio (=&#60;i&#62;|)</td>" ">higher<"
  expect 0 myelin report $comparison --format junit
  says 'tests="4" failures="2"' "higher is better"
  never_says "<i>"
  expect 0 myelin report $comparison --format csv
  says ",detail,metric,baseline,current,unit,better" "\"ratio\",2.5,2.45,\"'=<i>|\",\"higher\""
  expect 0 myelin report $comparison --format github
  says "::error " "ratio (=<i>|) fell"
}

run_tests "$@"
