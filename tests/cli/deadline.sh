#!/usr/bin/env bash
# Long suites: their deadline, their progress and their shards.
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted
manifest=benchmark_results.manifest.json comparison=benchmark_results.comparison.json

# sides PROGRAM. A byte more, or the two would get only a short look.
sides() { cp "$PROGRAMS/$1" old && cp old new && echo >>new; }

# suite NAME TIME: prints seven cases, of which the first takes TIME.
suite() {
  printf '%s\n' '#!/bin/sh' "echo 'a: $2 ms'" "for name in b c d e f g; do echo \"\$name: ${3:-100} ms\"; done" >"$1"
  chmod +x "$1"
}
pattern="read: {pattern: '^(.+): ([0-9]+) ms', unit: ms}"

test_the_suites_limit_holds_and_names_what_it_did_not_reach() { # native
  sides twofaced
  contract 'run: {suite_time_limit: 20s}' 'cases: {resized: {dims: {n: ['"$(seq -s, 1000 1999)"']}}}'
  local run=(myelin run --contract c.yaml --filter resized)
  expect 2 "${run[@]}" --strict --against ./old -- ./new
  says "no_verdict" "run.suite_time_limit ran out before" "cases were reached: resized/n=" "not reached" "% done, about"
  # Each process costs 10 ms of the scripted clock.
  holds $manifest '([.cases[].processes] | add) * 2 * 0.01 < 20 and (.failed | length) == 0 and .skipped[-1].not_reached'
  holds $comparison '.outcome == "unproven" and .weakenings == [] and any(.cases[]; .class == "pass")'
  sed -i s/20s/2s/ c.yaml
  expect 0 "${run[@]}" -- ./new
  says "run.suite_time_limit ran out before"
  holds $manifest '(.cases | length) > 0 and all(.cases[]; .samples >= 8) and ([.cases[].processes] | add) * 0.01 < 2'
}

test_a_launch_that_outlasts_the_limit_is_cut_off_and_fails_nothing() {
  real_clock
  contract 'run: {suite_time_limit: 200ms}'
  expect 2 myelin run --contract c.yaml --harness command --strict -- sleep 600
  says "run.suite_time_limit ran out"
  contract 'run: {suite_time_limit: 200ms}' "$pattern"
  expect 0 myelin run --contract c.yaml --harness text --enforce-budget -- sleep 600
  holds $comparison '.outcome == "unproven" and .doubts[0].kind == "no_verdict"'
}

test_sigterm_leaves_what_has_been_measured() {
  real_clock
  local side code=0
  for side in old new; do
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' "echo >>launches # $side" '[ "$(wc -l <launches)" -lt 14 ] || { touch stuck; sleep 600; }' 'echo "a: 1 ms"' >$side
    chmod +x $side
  done
  contract "$pattern"
  "$MYELIN" run --contract c.yaml --harness text --against ./old -- ./new >"$OUTPUT" 2>&1 &
  eventually test -e stuck
  kill $!
  wait $! || code=$?
  same $code 143
  says "unproven" "unbounded"
  holds $comparison '.cases[0] | .class == "noisy" and .pairs >= 4'
}

test_a_case_that_mostly_pauses_gets_short_repetitions() { # plain
  real_clock
  sides google_sides
  contract 'run: {time_limit: 1s}'
  expect 1 myelin run --contract c.yaml --harness google --filter pauses --enforce-budget --against ./old -- ./new
  holds $manifest '.cases[0].batch_iterations < 100'
}

test_shards_of_cases_are_dealt_in_turn_and_judged_together() {
  suite old 100
  suite new 150
  contract "$pattern"
  local number run=(myelin run --contract c.yaml --harness text --name s --strict --against ./old)
  mkdir results
  for number in 1 2 3; do
    MYELIN_CASE_SHARD=$number/3 expect $((number == 1)) "${run[@]}" -o results/$number -- ./new
  done
  says "this is shard 3/3"
  never_says "a filter left out"
  same "$(jq -r '[.cases[].name] | join("")' results/?.comparison.json | xargs)" "adg be cf"
  expect 1 myelin report results --shards 3
  says "s: failed (1 fail, 6 pass)" "the geometric mean of 7 cases"
  rm results/1.*
  expect 1 myelin report results --shards 3
  says "s, shard 1/3" "it never reported"
  MYELIN_CASE_SHARD=9/9 expect 77 "${run[@]}" -- ./new
  MYELIN_CASE_SHARD=4/3 expect 2 "${run[@]}" -- ./new
  says "MYELIN_CASE_SHARD: needs a number and a count"
}

test_only_the_merged_shards_are_held_to_the_overall_budget() {
  suite old 100
  contract "$pattern" 'budget: {overall: 2%}'
  mkdir results
  local number wanted
  for wanted in 0 1; do
    suite new 109 $((100 + 2 * wanted))
    for number in 1 2 3; do
      MYELIN_CASE_SHARD=$number/3 expect 0 myelin run --contract c.yaml --harness text --strict --against ./old -o results/$number -- ./new
    done
    expect $wanted myelin report results --shards 3
    says "budget.overall of 2%"
  done
}

run_tests "$@"
