#!/usr/bin/env bash
# Paired runs by hand. tests/perf measures their accuracy on real time.
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted
comparison=benchmark_results.comparison.json

# paired CODE [OPTION...]
paired() {
  [[ -e old ]] || cp "$PROGRAMS/twofaced" old
  # A byte more, or the two would get only a short look.
  [[ -e new ]] || { cp "$PROGRAMS/twofaced" new && echo >>new; }
  [[ -e c.yaml ]] || contract 'budget: {relative: 60%}'
  expect "$1" myelin run --contract c.yaml --enforce-budget "${@:2}" --against ./old -- ./new
}

test_a_slower_case_fails_alone_with_its_interval() { # native
  paired 1 --filter same --filter slower
  says "slower: slower by +" "pairs of processes), over the budget of 60%" "same: kernel_variant: scalar -> avx2"
  holds $comparison '.paired and .budget.min_absolute_us == 0 and [.cases[].class] == ["pass", "fail"]
    and (.cases[1] | .relative_interval[0] > 0.6 and .relative_interval[0] <= .relative_delta and .relative_delta <= .relative_interval[1])'
  # The scripted clock is exact.
  holds $comparison '[.cases[].relative_delta * 100 | round] == [0, 300]'
  holds benchmark_results.manifest.json '.cases[0] | .pinned and .processes >= 8'
  expect 0 myelin report $comparison --format markdown
  says "| Interval |"
  paired 0 --filter slower --budget-abs-us 100000
}

test_an_accept_entry_expires_once_the_base_has_it() {
  contract 'cases: {slower: {accept: {relative: 2000%, reason: checks bounds now}}}'
  paired 0 --filter slower
  says "accepted: checks bounds now"
  sed 's/bounds now/something else/' c.yaml >base.yaml
  paired 0 --filter slower --against-contract base.yaml
  paired 1 --filter slower --against-contract c.yaml
}

test_the_time_limit_leaves_a_case_undecided_but_not_a_clear_regression() {
  contract 'budget: {relative: 200%}'
  paired 0 --filter same --time-limit 1ns
  holds $comparison '.cases[0] | .class == "pass" and .pairs == 8'
  paired 0 --filter wavers --time-limit 1ns
  says "undecided at the time limit"
  holds $comparison '.cases[0] | .class == "noisy" and .pairs >= 16'
  contract 'budget: {relative: 200%}' 'compare: {fail_on_noisy: true}'
  paired 1 --filter wavers --time-limit 1ns
  contract 'budget: {relative: 0%}'
  paired 1 --filter slower --time-limit 1ns
}

test_a_case_that_one_side_cannot_run_is_named() {
  paired 0 --filter same --filter mended
  says "mended: failed in the base: crashed"
  paired 1 --filter mended
  says no_comparable_cases
  paired 1 --filter same --filter broken
  says "broken: crashed"
  paired 1 --filter same --filter dropped
  says "dropped: missing_current_case"
  paired 1 --filter same --filter resized
  says "workload_metadata_mismatch" "input_dimensions.n: 200 -> 100"
}

test_rare_calls_that_dominate_the_total_fail() { # native
  paired 1 --filter rarely_slower
  says "in total, as some iterations or processes have become much slower"
  holds $comparison '.cases[0].by_total'
}

test_copies_get_a_short_look_that_still_sees_a_slowdown() { # native
  cp "$PROGRAMS/twofaced" new
  paired 1 --filter same --filter slower
  says "only a short look"
  holds $comparison '[.cases[] | [.class, .short_look]] == [["pass", true], ["fail", false]] and .cases[0].pairs < 8'
}

test_equal_programs_that_read_different_files_are_not_the_same() {
  mkdir a b
  # shellcheck disable=SC2016
  printf '#!/bin/sh\n. "${0%%/*}/pause"\n' | tee a/run >b/run
  chmod +x a/run b/run
  echo 'sleep 0.001' >a/pause
  echo 'sleep 0.0011' >b/pause
  expect 0 myelin run --harness command --budget-relative 200% --against a/run -- b/run
  holds $comparison '.cases[0] | (.short_look | not) and .pairs >= 8 and (.current_median_us / 1000 | round) == 10'
}

test_the_heap_and_the_stack_move_from_pair_to_pair_and_alike_on_both_sides() { # plain
  # ASan lays out the heap and the stack in its own way.
  ! grep -q __asan_init "$MYELIN" || exit 77
  paired 0 --filter placed --budget-relative 500%
  same "$(head -n 8 old-places)" "$(head -n 8 new-places)"
  local column
  for column in 1 2; do
    (($(cut -d ' ' -f $column new-places | sort -u | wc -l) >= 4)) || fail "column $column never moved"
  done
}

test_a_close_failure_says_that_it_is_of_one_layout() {
  paired 1 --filter slower --budget-relative 100%
  says "the verdict is of one link layout" "new is not in a CMake build folder"
}

test_a_precision_is_reached_or_named() {
  paired 0 --filter same --precision 30%
  holds $comparison '.cases[0].relative_interval | .[1] - .[0] <= 0.3'
  paired 0 --filter wavers --budget-relative 1000% --precision 1% --time-limit 1ns
  says "the time ran out before the interval was as narrow as asked: wavers"
  paired 2 --precision 0
  says "a share above zero"
  contract 'cases: {same: {run: {suite_time_limit: 1s}}}'
  paired 2
  says "c.yaml:2:" "is for the whole benchmark"
}

test_threads_are_not_pinned_and_the_waiting_side_is_stopped() {
  paired 0 --filter spinning --budget-relative 100 --time-limit 1ns
  holds benchmark_results.manifest.json '.cases[0].pinned == false'
  same "$(echo ./*-was-stopped)" "./new-was-stopped ./old-was-stopped"
}

test_slow_starters_serve_every_open_case() {
  SLOW_START=1 paired 0 --filter same --filter slower --budget-relative 100
  # Each side has one trial too.
  same "$(wc -l <starts)" "$(jq '[.cases[].processes] | 2 * (max + 1)' benchmark_results.manifest.json)"
}

test_one_program_on_both_sides_is_refused() {
  cp "$PROGRAMS/twofaced" new
  ln -s new old
  paired 2
  says "is both the base and the current program"
  expect 2 myelin run --against ./gone -- ./new
  expect 2 myelin run --against ./old --baseline x.json -- ./new
}

test_sides_that_cannot_run_together_take_turns() {
  real_clock
  # The search for leaks stops every thread, and so would interrupt the wait too.
  export ASAN_OPTIONS=detect_leaks=0
  # On a busy machine, each of `interrupted`'s yields costs a whole time slice.
  contract 'budget: {relative: 150%}' 'run: {time_limit: 3min}'
  paired 0 --filter locks --filter waits_for_lock --filter interrupted
  says "the sides took turns for locks, waits_for_lock, interrupted, since together: the database is locked"
  holds $comparison '[.cases[].class] == ["pass", "pass", "pass"]'
  SLOWER=1 paired 1 --filter locks
  says "locks: slower by"
}

test_a_loop_that_was_optimised_away_is_named() {
  cc -O2 -DSCRIPTED_CLOCK -D_GNU_SOURCE -I"$SOURCE/src/harness/include" "$SOURCE/tests/programs/twofaced.c" "$PROGRAMS/libplain_harness.a" -o new
  expect 0 myelin run --filter optimised_away --filter same -- ./new
  says "optimised away: optimised_away; pass its result to myelin_keep()"
}

test_a_strict_run_by_hand_needs_a_verdict_and_an_unweakened_contract() {
  cp "$PROGRAMS/steady" old
  contract 'budget: {relative: 500%}'
  mv c.yaml old.yaml
  contract 'budget: {relative: 900%}'
  expect 0 myelin run --strict --contract c.yaml --against ./old -- "$PROGRAMS/steady"
  expect 1 myelin run --strict --contract c.yaml --against ./old --against-contract old.yaml -- "$PROGRAMS/steady"
  says "budget.relative went from 500% to 900%" weakened_gate
  MYELIN_STRICT=yes expect 2 myelin run --smoke -- "$PROGRAMS/steady"
  says nothing_compared
}

run_tests "$@"
