#!/usr/bin/env bash
# Two sides on one stand-in GPU, and what their contexts cost.
source "$(dirname "$0")/../gpu.bash"
# shellcheck disable=SC2034
CLOCK=scripted

# Which side comes second is tossed for, so each verdict is taken several times.
test_in_exclusive_process_mode_the_sides_take_turns() {
  fake_gpu
  export FAKE_GPU='exclusive unlogged'
  for _ in 1 2 3 4; do
    against 1 slower --filter plain --filter 'owned_*'
    holds $comparison '[.cases[] | [.class, .relative_delta]] == [range(4) | ["fail", 1]]'
    against 0 same --filter plain --filter 'owned_*'
    holds $comparison '[.cases[].class] == [range(4) | "pass"]'
  done
  says "the sides took turns on the GPU for"
  EARLY_CONTEXT=1 against 1 slower --filter plain
  says "slower by +100"
}

test_cases_that_take_turns_share_each_sides_process() {
  fake_gpu
  contract 'cases: {plain: {dims: {n: [1, 2, 3, 4, 5, 6]}}}'
  FAKE_GPU='exclusive unlogged' against 0 same --filter plain
  holds $comparison '[.cases[].pairs] == [range(6) | 8]'
  same "$(contexts)" $((6 + 2 * 8))
}

test_sides_that_do_not_fit_together_take_turns_however_the_body_finds_out() {
  fake_gpu
  export FAKE_GPU=unlogged
  contract 'cases: {greedy: {dims: {how: [aborts, fails, faults, skips]}}}'
  for _ in 1 2 3; do
    against 1 slower --filter greedy --filter plain
    holds $comparison '[.cases[].class] == [range(5) | "fail"]'
    against 0 same --filter greedy --filter plain
    holds $comparison '[.cases[].class] == [range(5) | "pass"]'
  done
  holds $manifest '[.cases[] | select(.took_turns) | .name[:6]] == [range(4) | "greedy"]'
}

test_a_side_that_fails_alone_too_has_failed() {
  fake_gpu
  against 1 slower --filter broken_when_slower --filter plain
  holds $comparison '.unclassed[0] | .state == "failed" and (.reason | contains("ILLEGAL_ADDRESS"))'
}

test_no_case_is_left_undecided_by_the_cost_of_contexts() {
  fake_gpu
  contract 'run: {time_limit: 1s}' 'cases: {plain: {dims: {n: [1, 2]}}}'
  FAKE_GPU='context_ms=200 unlogged' against 0 same --filter plain
  holds $comparison '[.cases[].class] == ["pass", "pass"]'
}

test_costly_contexts_are_made_less_often_and_no_sample_is_lost() {
  fake_gpu
  contract 'run: {time_limit: 1s}'
  FAKE_GPU='context_ms=400 unlogged' habits 0 --filter plain
  holds $manifest '.cases[0] | .samples == 100 and .processes == 2'
}

run_tests "$@"
