#!/usr/bin/env bash
source "$(dirname "$0")/consumer.bash"
export MYELIN_BENCH_ENFORCE_BUDGET=1
comparison=build/myelin-results/speed.comparison.json

snapshot() { find "$1" -type f -printf '%p %s %T@\n' | sort; }

test_a_revision_is_built_once_from_its_merge_base_and_the_repository_is_untouched() { # portable
  uses 'add_library(work SHARED work.c)'
  commit src
  configure -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$PWD/build/bin" -DCMAKE_C_FLAGS=-DMINE
  build
  against main 0
  says "bench.speed (Skipped)"
  report
  says "is HEAD and no tracked file has changed"

  git -C src branch feature
  set_work 50000
  commit src
  git -C src checkout -q feature
  set_work 49000
  build
  snapshot src >before
  against main 8
  says "hash: slower by" "paired against main (merge base"
  holds $comparison ".changes == [] and .baseline_git == {commit: \"$(git -C src rev-parse feature)\", dirty: false}"
  snapshot src | diff before -

  snapshot build/myelin-base/*/ >before
  echo 'cases: {hash: {accept: {relative: 2000%, reason: safer}}}' >>src/c.yaml
  against main 0
  snapshot build/myelin-base/*/ | diff before -

  commit src
  set_work 250000
  build
  against HEAD 8
  never_says safer
}

test_a_changed_default_is_under_test_and_a_chosen_option_is_copied() { # portable
  uses 'option(CHECKS "" OFF)' 'option(CHOSEN "" OFF)' 'add_library(work work.c)' \
    "target_compile_definitions(work PRIVATE CHECKS=\${CHECKS} CHOSEN=\${CHOSEN} EXTRA=\${EXTRA})"
  commit src
  sed -i 's/CHECKS "" OFF/CHECKS "" ON/' src/CMakeLists.txt
  configure -DCHOSEN=ON
  build
  MYELIN_AGAINST_CMAKE_ARGS='"-DEXTRA=a b"' against main 0
  expect 0 myelin report build/myelin-results
  says "toolchain.flags: removed -DCHECKS=[masked:" "] -DEXTRA=[masked:" "added -DCHECKS=[masked:" "] -DEXTRA= "
  never_says CHOSEN=ON
}

test_submodules_subfolders_fetched_sources_and_several_configurations() { # portable
  mkdir top fetched
  echo 'add_library(fetched INTERFACE)' >fetched/CMakeLists.txt
  commit fetched
  uses 'include(FetchContent)' "FetchContent_Declare(extra GIT_REPOSITORY \"$PWD/fetched\" GIT_TAG main)" \
    'FetchContent_MakeAvailable(extra)' 'add_library(work ../module/work.c)' \
    'execute_process(COMMAND git describe --tags COMMAND_ERROR_IS_FATAL ANY)'
  mkdir module
  mv src/work.c src/chain.h module
  commit module
  mv src top
  echo '* export-ignore' >top/.gitattributes
  commit top
  git -C top -c protocol.file.allow=always submodule -q add "$PWD/module"
  commit top
  git -C top tag v1
  sed -i s/10000/50000/ top/module/work.c
  commit top/module
  commit top
  (cd top/src && expect 0 cmake -B ../../build -G "Ninja Multi-Config" -DMyelin_DIR="$BUILD")
  build --config Release
  rm -rf fetched
  against v1 8 -C Release
  says "hash: slower by"
  git -C top/module checkout -q HEAD~
  against v1 8 -C Release
  says "the submodule module is still at the base's commit"
}

test_a_build_folder_is_used_as_it_is() {
  uses 'add_library(work SHARED work.c)'
  configure -B older
  configure
  set_work 50000
  build
  against older 8
  says "the base's program does not exist"
  set_work 10000
  expect 0 cmake --build older
  set_work 50000
  build
  against older 8
  says "hash: slower by"
  against build 8
  says "is both the base and the current program"
  LD_LIBRARY_PATH=$PWD/build against older 8
  says "hash: slower by"
  LD_LIBRARY_PATH=$PWD/older against older 8
  says "is loaded by both sides"
}

test_a_failure_of_git_is_never_a_skip() {
  uses 'add_library(work work.c)'
  commit src
  set_work 50000
  configure
  build
  echo damaged >src/.git/index
  against main 8
  says "git failed in" "index"
  never_says Skipped
}

test_a_base_contract_that_cannot_be_read_is_named_and_expires_nothing() {
  uses 'add_library(work work.c)'
  echo 'cases: {hash: {accept: {relative: 2000%, reason: safer}}}' >>src/c.yaml
  cp src/c.yaml sound
  echo 'novel: 1' >>src/c.yaml
  commit src
  cp sound src/c.yaml
  set_work 50000
  configure
  build
  against main 8
  says "the base's contract can't be read" "c.yaml:4:1"
  sed -i /accept/d src/c.yaml
  set_work 10000
  build
  against main 0
  report
  says "the base's contract can't be read"
}

test_an_unusable_base_says_what_to_do() {
  uses 'add_library(work work.c)'
  configure
  build
  against main 8
  says "can't be a revision"
  echo 'not C' >>src/work.c
  commit src
  git -C src branch older
  set_work 10000
  commit src
  build
  against mian 8
  says "'mian' is neither" "git fetch"
  against older 8
  says "does not build" "rebase" "work.c"
  report
  says "does not build"

  git -C src checkout -q older
  git -C src commit -q --allow-empty -m aside
  mv src origin
  git clone -q --depth 1 --no-single-branch --branch main "file://$PWD/origin" src
  against origin/older 8
  says "shallow clone" "fetch-depth: 0"
}

run_tests "$@"
