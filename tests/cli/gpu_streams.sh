#!/usr/bin/env bash
# Streams and contexts as bodies really use them, against the stand-in driver.
source "$(dirname "$0")/../gpu.bash"

test_a_stream_that_the_body_owns_is_held_and_timed() {
  fake_gpu
  habits 0 --filter 'owned_*'
  holds $manifest '[.cases[] | [.median_us, .stream_blocked]] == [range(3) | [250, true]]'
  against 1 slower --filter 'owned_*'
  holds $comparison '[.cases[].class] == ["fail", "fail", "fail"]'
  CUDA_VISIBLE_DEVICES='' habits 77 --filter owned_default
}

test_work_on_another_stream_fails_every_run() {
  fake_gpu
  contract 'run: {processes: 1}' 'cases: {stray: {dims: {here: [0, 10], there: [0, 900], then: [leaves, waits, joins]}}}'
  habits 1 --filter stray --exclude '*here=10/then=waits/there=900'
  says "the timed stream was empty" "myelin_use_cuda_stream()"
  holds $manifest '[.cases[] | [.parameters.then, .median_us]] | sort
    == [["joins", 10], ["joins", 900], ["joins", 910], ["leaves", 10], ["waits", 10]]'
  holds $manifest '[.failed[] | select(.reason | startswith("the timed stream was empty")).name | contains("here=0")] == [range(5) | true]
    and [.failed[] | select(.reason | startswith("work on another stream")).name] == ["stray/here=10/then=leaves/there=900"]'
  expect 1 "$PROGRAMS/gpu_habits" --filter stray
  says "failed: the timed stream was empty"
  rm c.yaml
  against 1 same --filter stray --filter plain
  holds $comparison '[.cases[].name] == ["plain"]'
  says "the timed stream was empty"
}

test_an_empty_stream_is_told_from_the_shortest_kernel_on_any_card() {
  local card
  fake_gpu
  contract 'run: {processes: 2}' 'cases: {plain: {dims: {us: 1}}}'
  for card in event_us=2.4 'event_us=1.5 tick_us=1.024' 'event_us=0.9 tick_us=1.024' 'event_us=6 tick_us=0.032'; do
    FAKE_GPU="unlogged $card" habits 1 --filter plain --filter elsewhere
    holds $manifest '[.cases[].name] == ["plain/us=1"] and (.failed[0].reason | contains("was empty"))'
  done
}

test_a_driver_that_is_slow_to_answer_is_not_taken_for_another_stream() {
  fake_gpu
  FAKE_GPU=sync_us=500 habits 0 --filter plain
  holds $manifest '[.cases[].name] == ["plain"]'
}

test_a_body_may_reset_the_device_before_or_after_its_loop() {
  fake_gpu
  contract 'run: {processes: 2}' 'cases: {reset: {dims: {when: [after, before, giving_up]}}}'
  habits 1 --filter reset
  holds $manifest '[.cases[].median_us] == [250, 250] and [.failed[].reason] == ["a wrong result"]'
  expect 0 "$PROGRAMS/gpu_habits" --filter reset --filter owned_later
}

test_the_answers_that_a_real_gpu_is_asked_for_follow_its_context() {
  fake_gpu
  expect 0 "$PROGRAMS/answers"
  says "at first: memory is vacant" "with a context: processes 1" "with a context: memory is in use" \
    "after a reset: cuCtxSynchronize 709" "retained again: cuStreamCreate 0"
}

test_gpu_cases_share_a_context_and_a_cpu_case_gets_none() {
  fake_gpu
  contract 'run: {processes: 2}' 'cases: {plain: {dims: {n: [1, 2, 3, 4]}}}'
  habits 0 --filter 'plain*'
  same "$(contexts)" 2
  holds $manifest '.cases[4] | .name == "plain_cpu" and .kernel_variant == "alone" and .processes == 2'
}

run_tests "$@"
