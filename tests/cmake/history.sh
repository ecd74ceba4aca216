#!/usr/bin/env bash
# history fill and check, and bisect. The slowdowns are large, so that no result hangs on the machine.
source "$(dirname "$0")/consumer.bash"

# past WORK...: a commit for each, where "broken" does not build. Appends their ids to `ids`.
past() {
  [[ -e src ]] || uses 'add_library(work work.c)'
  local work
  for work; do
    set_work "$work"
    commit src
    ids+=("$(git -C src rev-parse HEAD)")
  done
}

ready() {
  [[ -e build ]] || configure
  build
}

bisect() { expect "$1" myelin bisect "$2" --build build --budget-relative 25% "${@:3}"; }
finds() {
  myelin bisect "$1" --build build --budget-relative 25% --json >found.json 2>"$OUTPUT" || fail "bisect failed"
  holds found.json "$2"
}
fill() { expect "$1" myelin history fill "$2" --build build "${@:3}"; }
check() { expect "$1" myelin history check --build build "${@:2}"; }
show() { expect 0 env -C src "$MYELIN" history show --format json; }

test_bisect_finds_two_commits_around_a_broken_one_and_leaves_the_checkout_alone() {
  past 10000 10000 20000 20000 broken 20000 20000 40000 40000
  echo '/* not committed */' >>src/work.c
  ready
  local before
  state() { cat src/.git/{index,HEAD} src/work.c | cksum && git -C src for-each-ref; }
  before=$(state)
  finds "${ids[0]}.." "[.culprits[] | .commit, .case] == [\"${ids[2]}\", \"hash\", \"${ids[7]}\", \"hash\"]
    and all(.culprits[]; .relative_delta - 1 | fabs < 0.2) and .broken == [\"${ids[4]}\"] and .ranges == [] and .drifts == []"
  says "measuring ${ids[0]::12}..${ids[8]::12}, 8 commits"
  same "$(state)" "$before"
  touch mark
  MYELIN_EXPLAIN=failed bisect 0 "${ids[1]}..${ids[2]}"
  says "${ids[2]::12} did it: change" "why: work at work.c:2"
  same "$(find build/myelin-base -name build.log -newer mark)" ""
}

test_bisect_gives_a_benchmark_its_modified_variables() {
  uses 'add_library(work work.c)'
  echo 'set_tests_properties(bench.speed PROPERTIES ENVIRONMENT_MODIFICATION "STEPS=set:1;STEPS=string_append:0000")' >>src/CMakeLists.txt
  echo '#include <stdlib.h>' >>src/chain.h
  past 10000 '(getenv("STEPS") ? 3 * atol(getenv("STEPS")) : 10000)'
  ready
  finds "${ids[0]}.." '.culprits[0].relative_delta - 2 | fabs < 0.1'
}

test_bisect_says_what_range_is_left_and_when_the_ends_do_not_differ() {
  past broken 10000 broken 20000 20000 10000
  ready
  finds "${ids[0]}..${ids[3]}" ".culprits == [] and .ranges[0].commits == [\"${ids[2]}\", \"${ids[3]}\"] and (.warnings[0] | test(\"search starts at\"))"
  bisect 0 "${ids[3]}..${ids[4]}"
  says "The two ends do not differ"
  bisect 0 "${ids[4]}..HEAD"
  says "The newer end is faster"
  bisect 2 "${ids[0]}..${ids[1]}"
  says "could not be compared" "does not build"
  bisect 2 "${ids[3]}..${ids[4]}" --filter nothing
  says "matches no case"
}

test_bisect_enters_a_merged_branch() {
  past 10000
  git -C src checkout -qb side
  past 10000 20000 20000
  git -C src checkout -q main
  echo text >src/README && commit src
  git -C src merge -q --no-edit side
  ready
  finds "${ids[0]}..main" "[.culprits[].commit] == [\"${ids[2]}\"]"
}

nothing_runs() { ! pgrep -f "$PWD/build" >/dev/null; }

test_bisect_goes_on_after_an_interrupt() {
  past 10000 10000 20000 20000
  ready
  # A background job would otherwise ignore the signal.
  env --default-signal=INT "$MYELIN" bisect "${ids[0]}..HEAD" --build build &>log &
  eventually test -e "build/myelin-base/${ids[3]::12}/configured"
  kill -INT $!
  expect 130 wait $!
  eventually nothing_runs
  touch mark
  finds "${ids[0]}..HEAD" "[.culprits[].commit] == [\"${ids[2]}\"]"
  same "$(find "build/myelin-base/${ids[0]::12}" -name build.log -newer mark)" ""
}

test_a_range_that_cannot_be_walked_says_what_to_do() {
  past 10000 10000 10000
  ready
  bisect 2 HEAD..HEAD~
  says backwards
  bisect 2 HEAD
  says "both ends"
  fill 2 nowhere..HEAD
  says "no revision 'nowhere'"
  git -C src commit -q --amend --allow-empty -m rewritten
  bisect 2 "${ids[2]}..HEAD"
  says rewritten "${ids[1]::12}"
  git -C src rev-parse HEAD >src/.git/shallow
  fill 2 HEAD~2..HEAD
  says "git fetch --unshallow"
  expect 2 myelin bisect HEAD~..HEAD --build src
  says "not a CMake build folder"
}

test_fill_measures_commits_from_before_myelin_was_adopted_and_only_once() {
  project C 'add_library(work work.c)'
  rm src/bench.c
  past 10000 10000 10000 broken 10000 20000 20000
  uses 'add_library(work work.c)'
  echo 'run: {precision: 20%}' >>src/c.yaml
  past 20000 20000
  ready
  fill 0 HEAD~2..HEAD
  says "measured 2 of 2"
  # The second fill has another build to measure against, and must still join the first.
  set_work 5000
  build
  fill 0 HEAD
  says "measured 6 of 9 commits; 2 had been measured before" "left out: ${ids[3]::12}" "does not build"
  show
  holds "$OUTPUT" ".series[0] | .points == 8 and [.steps[] | select(.relative_delta | fabs > 0.2) | .commit] == [\"${ids[5]}\"]"
  finds "${ids[4]}..${ids[7]}" "[.culprits[].commit] == [\"${ids[5]}\"]"
  fill 2 "${ids[2]}..${ids[3]}"
  says "no commit could be measured"
}

test_changes_that_each_passed_fail_the_drift_budget_together() {
  past 10000
  git -C src tag v1.0
  ready
  check 2
  says "nothing to check" "drift:"
  (cd src && contract 'budget: {relative: 60%}' 'drift: {since: "v*", relative: 50%}')
  past 13000
  build
  check 0
  says "speed: passed" "v1.0"
  past 16000 20000
  check 1
  says stale_build
  build
  MYELIN_STRICT=1 against HEAD~ 0
  check 1 --format markdown
  says "hash: slower by" "budget of 50%" "myelin history check --build"
  echo 'cases: {hash: {drift: {relative: 200%}}}' >>src/c.yaml
  check 0
  sed -i 's/"v\*"/HEAD/' src/c.yaml
  MYELIN_STRICT=1 against HEAD 8
  says "drift.since went from v* to HEAD" "drift.relative went from 50% to 200%"
  commit src
  check 77
  says "nothing has drifted"
  sed -i 's/HEAD/"release-*"/' src/c.yaml
  check 2
  says "c.yaml:3" "no tag like 'release-*'" "git fetch --tags"
}

test_a_case_whose_work_changed_since_the_release_is_named_and_fails_nothing() { # portable
  uses 'add_library(work work.c)'
  echo 'MYELIN_BENCHMARK(same, b) { while (myelin_next(b)) work(1); }' >>src/bench.c
  echo 'drift: {since: v1, relative: 50%}' >>src/c.yaml
  past 10000
  git -C src tag v1
  sed -i 's/"start", 1/"start", 2/' src/bench.c
  ready
  check 0
  says "work has changed since the release: hash"
  check 1 --filter hash
}

test_the_action_records_pushes_to_the_main_branch_and_nothing_else() {
  past 10000
  ready
  git clone -q --bare src remote
  git -C src remote add origin ../remote
  export INPUT_ENFORCE=false INPUT_AGAINST=baseline GITHUB_REF=refs/heads/main
  GITHUB_EVENT_NAME=pull_request_target expect 0 "$SOURCE/ci/action/run"
  export GITHUB_EVENT_NAME=push
  GITHUB_REF=refs/heads/topic expect 0 "$SOURCE/ci/action/run"
  INPUT_HISTORY_BRANCH=trunk expect 0 "$SOURCE/ci/action/run"
  INPUT_HISTORY=false expect 0 "$SOURCE/ci/action/run"
  same "$(git -C remote for-each-ref refs/myelin)$(git -C src for-each-ref refs/myelin)" ""
  expect 0 "$SOURCE/ci/action/run"
  expect 0 env -C remote "$MYELIN" history show
  says speed/hash
  git -C src remote set-url origin ../nowhere
  expect 0 "$SOURCE/ci/action/run"
  says "::warning title=myelin::The history was not recorded"
  INPUT_HISTORY=true expect 1 "$SOURCE/ci/action/run"
}

run_tests "$@"
