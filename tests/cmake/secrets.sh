#!/usr/bin/env bash
# No value of the user's reaches a result, a report or the history.
# shellcheck disable=SC2016
source "$(dirname "$0")/consumer.bash"

# with_secrets VERSION: each is called "madeup", and none has a name that looks secret.
with_secrets() {
  project C 'find_package(Myelin REQUIRED)' "add_compile_definitions(LOGIN=\"madeup-a$1\")" \
    "myelin_add_benchmark(speed SOURCES bench.c work.c ARGS --pw madeup-b$1 -pmadeup-c --rows=$1 DEFINE D=madeup-d$1" \
    "  ENVIRONMENT DB=pg://app:madeup-e$1@db.invalid/app PW=madeup-f$1)" \
    "myelin_add_benchmark(loud COMMAND sh \${CMAKE_SOURCE_DIR}/loud.sh madeup-g$1 ENVIRONMENT PW=madeup-h)"
  echo 'echo "no login for $1 with $PW" >&2; exit 3' >src/loud.sh
}

test_what_changed_is_named_and_not_quoted() {
  with_secrets 1
  commit src
  with_secrets 2
  set_work 50000
  commit src
  configure
  build
  MYELIN_AGAINST_CMAKE_ARGS=-DEXTRA=madeup-i MYELIN_STRICT=1 against HEAD~ 8
  says "hash: slower by" "--rows=2" "PW=[masked]" "no login for [masked] with [masked]"
  never_says madeup
  expect 0 env -C src "$MYELIN" history add ../build/myelin-results
  git -C src log -p refs/myelin/history >build/myelin-results/history.log
  same "$(grep -rl madeup build/myelin-results || true)" ""
}

test_a_baseline_holds_a_digest_that_tells_definitions_apart() {
  with_secrets 1
  configure
  build
  bench 0 -R speed
  build -t myelin-accept
  same "$(grep -rl madeup src/myelin-baselines || true)" ""
  export MYELIN_BENCH_ENFORCE_BUDGET=1
  bench 0 -R speed
  with_secrets 2
  build
  bench 8 -R speed
  says build_profile_mismatch "added -DLOGIN=[masked:"
}

run_tests "$@"
