#!/usr/bin/env bash
# The GitHub action's script, with the variables that GitHub would set.
source "$(dirname "$0")/consumer.bash"

action() {
  : >summary
  GITHUB_STEP_SUMMARY=$PWD/summary GITHUB_OUTPUT=$PWD/outputs GITHUB_WORKSPACE=$PWD/src expect "$1" "$SOURCE/ci/action/run"
}

test_a_slower_google_benchmark_fails_the_pull_request() {
  project CXX 'find_package(benchmark REQUIRED)' 'add_executable(existing google.cpp)' \
    'target_link_libraries(existing benchmark::benchmark)' 'find_package(Myelin REQUIRED)' \
    'myelin_add_benchmark(speed TARGET existing HARNESS google FILTER work)'
  cp "$SOURCE/tests/programs/google.cpp" src
  commit src
  git -C src update-ref refs/remotes/origin/main HEAD
  sed -i "s/10000/${SLOWER:-40000}/" src/google.cpp
  commit src
  configure
  build
  GITHUB_BASE_REF=main action 1
  says "::error file=google.cpp,line=8,title=speed::work: slower by"
  grep -qF '| **fail** | work |' summary
  grep -q '<div class="name">work</div>' build/myelin-results/report.html
  same "$(cat outputs)" "results=$PWD/build/myelin-results"
  INPUT_ENFORCE=false GITHUB_BASE_REF=main action 0
  says "::warning file=google.cpp"
}

test_an_enforced_action_needs_more_than_smoke_and_a_strict_one_a_benchmark() {
  project C 'find_package(Myelin REQUIRED)' 'myelin_add_benchmark(nap COMMAND true)' 'myelin_add_gates(k CONTRACT c.yaml)'
  (cd src && contract 'gates: {g: {kind: ndjson, file: stream, lines: 1, fields: [a]}}' && echo '{"a": 1}' >stream)
  configure -DMYELIN_BENCHMARKS=SMOKE
  INPUT_ENFORCE=false action 0
  action 1
  says "every benchmark was a smoke run"
  configure -DMYELIN_BENCHMARKS=OFF
  action 0
  INPUT_STRICT=true INPUT_LABEL=gate action 1
  says "all benchmarks are turned off"
}

test_the_summary_mentions_a_test_that_never_started() {
  project C 'find_package(Myelin REQUIRED)' 'myelin_add_benchmark(nap COMMAND true)' \
    'myelin_add_benchmark(lost COMMAND true)' 'set_tests_properties(bench.lost PROPERTIES REQUIRED_FILES gone)'
  configure
  INPUT_ENFORCE=false action 1
  grep -q "a test failed that is not listed" summary
}

test_it_goes_by_the_outcome_and_not_by_what_a_result_says() {
  project C 'find_package(Myelin REQUIRED)' 'myelin_add_benchmark(nap COMMAND true)' 'add_test(NAME late COMMAND sh -c "rm myelin-results/nap.manifest.json")' \
    'set_tests_properties(late PROPERTIES LABELS bench DEPENDS bench.nap FIXTURES_REQUIRED myelin)'
  configure
  INPUT_ENFORCE=false action 1
  says "bench.nap: left no result"
  never_says "every test was skipped"
}

test_it_fails_when_nothing_ran_and_points_at_a_gates_file() {
  project C 'find_package(Myelin REQUIRED)' 'myelin_add_benchmark(nap COMMAND true)' 'myelin_add_gates(k CONTRACT c.yaml)'
  (cd src && contract 'gates: {g: {kind: ndjson, file: stream, lines: 1}}' && echo '{}' >stream)
  configure
  INPUT_LABEL=bench INPUT_ENFORCE=false action 0
  INPUT_LABEL=other action 1
  says "nothing ran"
  INPUT_LABEL=bench MYELIN_FILTER=none action 1
  says "every test was skipped"
  cp -r build/myelin-results first
  INPUT_LABEL=gate action 1
  says "::error file=stream,line=1,title=gate.k.g::"
  expect 0 myelin report first build/myelin-results
  says "gate.k.g [build]: failed" "bench.nap [first]: skipped"
}

test_a_filter_has_a_glob_on_each_line_and_markdown_folds_what_repeats() {
  project C 'find_package(Myelin REQUIRED)' 'myelin_add_benchmark(one COMMAND true CONTRACT c.yaml)' \
    'myelin_add_benchmark(two COMMAND true CONTRACT c.yaml)' 'myelin_add_benchmark(three COMMAND true)'
  (cd src && contract 'run: {samples: 8}')
  configure
  bench 0
  build --target myelin-accept
  MYELIN_FILTER=$' one\r\n\nt?o\n' bench 0
  report
  says "bench.three: skipped" "t?o selects no case of this benchmark"
  same "$(sed '1,/^## .* one: /d' "$OUTPUT" | grep -m2 -oE '^(\| Verdict|- \*\*)' | xargs)" "| Verdict - **"
  same "$(grep -c 'the baseline has no provenance' "$OUTPUT")" 1
  says "Said more than once" "(one, two)"
  MYELIN_SHARD=3/2 bench 8
  says "MYELIN_SHARD: needs a number and a count"
}

test_a_checkout_that_belongs_to_another_user_is_trusted_for_the_job_alone() {
  ((EUID == 0)) || exit 77
  uses 'add_library(work work.c)'
  commit src
  git -C src update-ref refs/remotes/origin/main HEAD
  set_work 40000
  commit src
  chown -R nobody src
  configure
  build
  GITHUB_BASE_REF=main expect 1 "$SOURCE/ci/action/run"
  says safe.directory
  RUNNER_TEMP=$PWD GITHUB_BASE_REF=main action 1
  says "hash: slower by"
  absent ~/.gitconfig
}

run_tests "$@"
