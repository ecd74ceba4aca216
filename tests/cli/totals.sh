#!/usr/bin/env bash
# What a median hides, and what pinning or running side by side would change.
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted
manifest=benchmark_results.manifest.json comparison=benchmark_results.comparison.json

# sides PROGRAM. A byte more, or the two would get only a short look.
sides() { cp "$PROGRAMS/$1" old && cp old new && echo >>new; }

# paired CODE CASE [OPTION...]
paired() {
  sides habits
  expect "$1" myelin run --strict --filter "${@:2}" --against ./old -- ./new
}

# script NAME LINE...
script() { printf '%s\n' '#!/bin/sh' "${@:2}" >"$1" && chmod +x "$1"; }

# program NAME STATEMENTS: a C program on the scripted clock.
program() {
  printf '#include <%s.h>\n' pthread sched stdio unistd >"$1.c"
  printf '#include "chain.h"\nstatic void *idle(void *p) { return p; }\nint main(void) { %s; return 0; }\n' "$2" >>"$1.c"
  cc -D_GNU_SOURCE -DSCRIPTED_CLOCK -I"$SOURCE/tests/programs" "$1.c" -pthread -o "$1"
}

test_one_slow_process_in_four_fails_and_an_unchanged_tail_passes() { # slow
  paired 1 some_processes
  says "in total, as some iterations or processes have become much slower" "the means are 20 us and"
  holds $comparison '.cases[0] | .by_total and .relative_delta > 2 and .relative_interval[0] > 0.1'
  paired 0 same_tail
  holds $comparison '.outcome == "passed" and .cases[0].timed_processes >= 24'
  says "timed iterations, in" "a rarer cost can go unseen"
}

test_a_rare_stall_is_no_pass_against_a_stored_baseline() {
  sides habits
  expect 0 myelin run --filter rare_stall -o base -- ./old
  expect 0 myelin run --filter rare_stall --baseline base.manifest.json --strict -- ./old
  expect 2 myelin run --filter rare_stall --baseline base.manifest.json --strict -- ./new
  says "undecided: the median is within the budget" "the mean rose from 20 us to"
  holds $comparison '.cases[0] | .by_total and .relative_delta == 0 and .total_relative_delta > 1'
  expect 0 myelin compare base.manifest.json $manifest --json
  holds "$OUTPUT" '.cases[0].class == "noisy"'
  # A baseline that has no totals never saw what a long look shows.
  expect 0 myelin run --filter rare_stall -o base -- ./new
  edit base.manifest.json 'del(.cases[].process_means_us, .cases[].process_iterations)'
  expect 0 myelin run --filter rare_stall --baseline base.manifest.json --strict -- ./new
}

test_a_slower_first_iteration_is_named() {
  paired 0 fills_a_table
  says "fills_a_table: its first iteration now takes 100 ms, and took at most 20.02 us"
  expect 0 myelin run --filter fills_a_table --against ./new -- ./old
  never_says "first iteration"
  expect 0 myelin run --filter fills_a_table -o base -- ./old
  expect 0 myelin run --filter fills_a_table --baseline base.manifest.json -- ./new
  says "its first iteration now takes 100 ms"
  sides google_odd
  expect 0 myelin run --harness google --filter lazy --budget-relative 1000% --against ./old -- ./new
  never_says "first iteration now"
}

test_a_first_run_that_is_unlike_the_rest_is_a_doubt() {
  local harness side
  for side in old new; do
    program $side 'int did = access("out", F_OK) && fopen("out", "w"); spend(did ? 900000000 : 1000000);
      printf("took %d ms\n", did ? 900 : 1)'
  done
  for harness in command text; do
    local settings=()
    [[ $harness != text ]] || settings=("read: {pattern: '([0-9]+) ms', unit: ms}")
    rm -f out
    contract "${settings[@]}"
    expect 2 myelin run --harness $harness --contract c.yaml --strict --against ./old -- ./new
    says "no_verdict" "its first run took" "run.before_each"
    rm out
    contract "${settings[@]}" "run: {before_each: ':'}"
    expect 0 myelin run --harness $harness --contract c.yaml --strict --against ./old -- ./new
  done
}

test_sides_that_write_one_file_take_turns_but_may_share_a_log() { # plain
  paired 1 scratch_file
  says "the sides took turns for scratch_file" "scratch, which the other uses"
  holds $comparison '.cases[0].relative_delta * 100 | round == 200'
  paired 0 shared_log
  never_says "took turns"
  sides google_sides
  expect 1 myelin run --harness google --strict --filter scratch_file --against ./old -- ./new
  says "one after the other" "scratch, which the other uses"
}

test_a_loop_with_company_or_that_counts_its_cpus_is_not_pinned() { # plain
  local name
  sides habits
  for name in has_a_child has_a_daemon late_thread; do
    rm -f ./*.count
    expect 0 myelin run --filter $name -- ./new
    holds $manifest '.cases[0] | .threaded and (.pinned | not) and .samples == 100'
    rm -f ./*.count
    paired 0 $name
    holds $manifest '.cases[0] | .threaded and (.pinned | not)'
  done
  paired 0 counts_cpus --filter shared_log
  holds $manifest '[.cases[] | [.name, .pinned, .threaded]] == [["shared_log", true, false], ["counts_cpus", false, false]]'
}

test_a_launch_is_pinned_only_if_a_trial_shows_it_solitary() { # native
  local print='spend(1000000); puts("took 1 ms")' harness name
  program solitary "$print"
  program threads "pthread_t t; pthread_create(&t, 0, idle, 0); pthread_join(t, 0); for (volatile long i = 0; i < 20000000; i++); $print"
  program sized "cpu_set_t s; sched_getaffinity(0, sizeof s, &s); $print"
  for harness in command text; do
    contract 'run: {samples: 8}'
    [[ $harness != text ]] || echo "read: {pattern: '([0-9]+) ms', unit: ms}" >>c.yaml
    for name in solitary threads sized; do
      expect 0 myelin run --harness $harness --contract c.yaml -- ./$name
      holds $manifest ".cases[0] | .pinned == (\"$name\" == \"solitary\") and .threaded == (\"$name\" == \"threads\")"
    done
    expect 0 myelin run --harness $harness --contract c.yaml --time-limit 1ns --against ./sized -- ./solitary
    holds $manifest '.cases[0].pinned | not'
  done
}

test_google_cases_that_sleep_rarely_or_count_their_cpus() { # plain
  sides google_sides
  expect 1 myelin run --harness google --strict --filter rarely_sleeps --against ./old -- ./new
  says "in total" "it sleeps or waits"
  expect 1 myelin run --harness google --strict --filter counts_cpus --against ./old -- ./new
  says "it asks how many CPUs it may use"
  contract 'run: {pin: true}'
  expect 1 myelin run --harness google --contract c.yaml --strict --filter counts_cpus --against ./old -- ./new
  holds $manifest '.cases[0].shared_cpu'
}

test_ranks_under_a_launcher_are_one_program() {
  script launch '"$@" &' '"$@"' wait
  same "$(myelin run --harness google --list -- ./launch "$PROGRAMS/google_sides")" \
    "$(myelin run --harness google --list -- "$PROGRAMS/google_sides")"
  same "$(myelin run --harness google --list -- "$PROGRAMS/google_odd" --benchmark_filter=twin)" \
    $'twin/manual_time\ntwin/manual_time#2'
  expect 0 myelin run --harness google -n 8 --filter computes -- ./launch "$PROGRAMS/google_sides"
  holds $manifest '[.cases[] | [.name, (.median_us | round)]] == [["computes", 100]]'
}

test_two_runs_on_one_host_wait_for_each_other() {
  real_clock
  mkfifo go
  script held 'touch started' 'cat go'
  contract 'run: {samples: 1, warmup: 0}'
  myelin run --harness command --contract c.yaml -o first -- ./held >first.out 2>&1 &
  eventually test -e started
  myelin run --harness command --contract c.yaml -o second -- touch ran >second.out 2>&1 &
  eventually grep -q "waiting for another run on this host" second.out
  # Nothing is timed by these.
  expect 0 myelin run --list -- "$PROGRAMS/habits"
  expect 0 myelin run --smoke --filter rare_stall -- "$PROGRAMS/habits"
  absent ran
  echo >go
  wait
  [[ -e ran && -e first.manifest.json ]] || fail "a run did not finish"
  # A run that is itself measured does not wait for the one that measures it.
  expect 0 myelin run --harness command --contract c.yaml -- "$MYELIN" run --harness command --contract c.yaml -o inner -- true
  MYELIN_LOCK_DIR=$PWD/none expect 0 myelin run --harness command --contract c.yaml -- true
  says "other runs on this host won't wait for this one"
}

test_a_small_gain_is_called_faster() {
  paired 0 a_little_faster
  says "faster a_little_faster 20 us 19 us -5.0%" "a filter left out 10 cases"
  holds $comparison '.cases[0].faster and .filtered_out == 10'
}

test_the_two_times_give_the_change_beside_them() {
  local side slow=4
  for side in old new; do
    script $side "echo >>$side.n" "[ \$((\$(wc -l <$side.n) % 9)) -lt $((slow++)) ] && echo 'work: 130 ms' || echo 'work: 100 ms'"
  done
  contract "read: {pattern: '^(.+): ([0-9]+) ms', unit: ms}"
  expect 0 myelin run --harness text --contract c.yaml --against ./old -- ./new
  holds $comparison '.cases[0] | .baseline_median_us != .current_median_us and .relative_delta == 0'
  says "work 130 ms 130 ms +0.0%"
}

# suite NAME TIME: 48 cases in three families, of which the first takes TIME.
suite() { script "$1" "for i in \$(seq 16); do echo \"pack/\$i: $2 ms\"; echo \"sort/\$i: 100 ms\"; echo \"scan/\$i: 100 ms\"; done"; }

test_a_budget_holds_the_geometric_mean() {
  suite old 100
  suite new 109
  local read="read: {pattern: '^(.+): ([0-9]+) ms', unit: ms}" run=(myelin run --harness text --contract c.yaml --name s --strict)
  contract "$read"
  expect 0 "${run[@]}" --against ./old -- ./new
  says "the geometric mean of 48 cases changed by +2.9% (+2.9% to +2.9%)"
  expect 0 myelin run --harness text --contract c.yaml --name s -o base -- ./old
  local old
  for old in --against=./old --baseline=base.manifest.json; do
    contract "$read" 'budget: {overall: 3%}'
    expect 0 "${run[@]}" "$old" -- ./new
    says "within the budget.overall of 3%"
    contract "$read" 'budget: {overall: 2%}'
    expect 1 "${run[@]}" "$old" -- ./new
    says "48 pass, over budget overall" "over the budget.overall of 2%"
    holds $comparison '.overall | .class == "fail" and .cases == 48 and .low > 0.02'
    expect 0 myelin report $comparison --format junit
    says '<failure message="failed: the geometric mean'
  done
  mv c.yaml base.yaml
  contract "$read"
  expect 1 "${run[@]}" --against ./old --against-contract base.yaml -- ./new
  says "s: budget.overall is gone"
  contract "$read" 'cases: {pack: {budget: {overall: 2%}}}'
  expect 2 "${run[@]}" -- ./new
  says "c.yaml:3:" "'overall' is for the whole benchmark, so it goes in the top 'budget'"
}

test_a_large_suite_is_grouped_by_family() {
  suite old 100
  suite new 150
  contract "read: {pattern: '^(.+): ([0-9]+) ms', unit: ms}"
  expect 0 myelin run --harness text --contract c.yaml --against ./old -- ./new
  says "fail pack 16 +50.0% +50.0% +50.0%" "pass sort 16 +0.0%" "pack/16 100 ms 150 ms" "and 32 more"
  never_says "sort/1"
  expect 0 myelin report $comparison --format markdown
  says "| Verdict | Family | Cases | Geometric mean |" "32 more cases are left out"
  expect 0 myelin report $comparison --format html
  says "sort/16" "<th>Family</th>"
}

run_tests "$@"
