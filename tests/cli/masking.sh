#!/usr/bin/env bash
# Files are masked, and that changes no verdict.
# shellcheck disable=SC2016,SC2031
source "$(dirname "$0")/../lib.sh"
comparison=benchmark_results.comparison.json

# The frozen benchmark takes 5 us, whatever text it is given as `token_kind`.
lexer() {
  sed "s/say dim n \"\$n\"/say param token_kind \"\${TOKEN:-\$n}\"/" "$SOURCE/tests/released/0.1/speaks-protocol" >lexer
  chmod +x lexer
}

run() { expect "$1" myelin run -n 8 --contract c.yaml "${@:2}" -- ./lexer; }

test_cases_that_differ_only_in_a_secret_stay_apart_and_keep_their_settings() {
  lexer
  contract 'cases:' '  frozen: {dims: {token_kind: [word, number]}}'
  run 0 -o base
  expect 0 myelin accept base.manifest.json --to kept.json
  run 0 --baseline kept.json --enforce-budget
  holds $comparison '.outcome == "passed" and ([.cases[].name] | unique | length) == 2'
  echo '  frozen/token_kind=number: {ceiling: 1us}' >>c.yaml
  run 1 --baseline kept.json --enforce-budget
  never_says number
  expect 1 myelin compare kept.json base.manifest.json --contract c.yaml --enforce-budget
  says "over the ceiling"
  expect 0 myelin compare kept.json base.manifest.json --filter frozen/token_kind=word --enforce-budget
  same "$(grep -lwE 'word|number' ./*.json || true)" ""
}

test_another_secret_is_another_workload_and_is_never_shown() {
  lexer
  contract
  TOKEN=first run 0 -o base
  TOKEN=first run 0 --baseline base.manifest.json --enforce-budget
  TOKEN=second run 1 --baseline base.manifest.json --enforce-budget
  says workload_metadata_mismatch parameters.token_kind
  same "$(grep -lwE 'first|second' ./*.json "$OUTPUT" || true)" ""
}

test_a_baseline_that_0_1_masked_still_compares() {
  lexer
  contract 'cases: {frozen: {dims: {token_kind: word}}}'
  run 0 -o base
  sed -Ei 's/\[masked:[0-9a-f]+]/[masked]/' base.manifest.json
  run 0 --baseline base.manifest.json --enforce-budget
  holds $comparison '.outcome == "passed"'
}

test_another_tools_file_equals_its_own_baseline() {
  export HOME=/home/user
  jq -n '{results: [{command: ("/home/user/bin/tool", "tool --token=a", "tool --token=b"), times: [range(8) | 0.1]}]}' >h.json
  expect 0 myelin accept h.json --to base.json
  holds base.json '.cases[0].name == "$HOME/bin/tool"'
  expect 0 myelin compare base.json h.json --enforce-budget --json
  holds "$OUTPUT" '[.cases[].class] == ["pass", "pass", "pass"] and .cases[0].name == "$HOME/bin/tool"'
  expect 0 myelin compare h.json base.json --enforce-budget
}

run_tests "$@"
