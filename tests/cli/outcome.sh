#!/usr/bin/env bash
# The file, the exit code and the reports all follow from one outcome.
source "$(dirname "$0")/../lib.sh"

test_each_outcome_has_its_exit_codes_and_only_one_has_a_tick() {
  local change outcome plain enforced flag code
  jq -n '{schema_version: 1, cases: [{name: "a", samples_us: [range(8) | 100]}]}' >old.json
  while IFS=';' read -r outcome plain enforced change; do
    jq "$change" old.json >new.json
    for flag in '' --enforce-budget; do
      if [[ $flag ]]; then code=$enforced; else code=$plain; fi
      expect "$code" myelin compare old.json new.json -o x ${flag:+"$flag"}
      holds x.comparison.json ".outcome == \"$outcome\""
      same "$(myelin report x.comparison.json --format outcome | xargs)" "$outcome $code new"
      same "$(myelin report x.comparison.json --format markdown | grep -c '✅' || true)" "$([[ $outcome == passed ]] && echo 2 || echo 0)"
      same "$(myelin report x.comparison.json --format junit | grep -c '"verdict".*<failure' || true)" $((code == 1 || code == 2))
      edit x.comparison.json 'del(.outcome)'
      same "$(myelin report x.comparison.json --format outcome | xargs)" "$outcome $code new"
    done
  done <<'END'
passed;0;0;.
undecided;0;0;.cases[0].samples_us = [range(8) | 30 + 12 * .]
unproven;0;0;.cases[0].samples_us = [range(8) | 50 + 30 * .]
failed;0;1;.cases[0].samples_us[] *= 2
failed;1;1;.failed = .cases | .cases = []
failed;77;1;.skipped = [{name: "a", reason: "no AVX"}] | .cases = []
error;0;2;.cases[0].unfit = "too hot"
END
}

test_a_run_with_nothing_to_compare_has_no_tick() {
  expect 0 myelin run --harness command -n 8 -- true
  expect 0 myelin report . --format markdown
  says "myelin: 1 not compared"
  never_says '✅'
  same "$(myelin report . --format outcome | xargs)" "not_compared 0 true"
  expect 2 myelin run --harness command -n 8 --enforce-budget -- true
  says "true: failed" "nothing to enforce"
  same "$(myelin report . --format outcome | xargs)" "not_compared 2 true"
}

run_tests "$@"
