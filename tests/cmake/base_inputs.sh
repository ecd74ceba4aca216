#!/usr/bin/env bash
# What a base takes from outside its commit: variables, dependencies and the machine's files.
# shellcheck disable=SC2016
source "$(dirname "$0")/consumer.bash"
results=build/myelin-results

strictly() { MYELIN_STRICT=1 against main "$@"; }
doubts_are() { holds $results/speed.comparison.json "[.doubts[].kind] == [${1:+\"$1\"}]"; }
declare_base() { printf 'version: 1\nbase: {%s}\n' "$1" >src/myelin.yaml; }

branch() {
  commit src
  git -C src checkout -qb change
}

# archive STEPS FILE: a library whose work takes that many steps.
archive() {
  mkdir -p "$(dirname "$2")"
  echo "long steps(void) { return $1; }" | cc -xc -c - -o steps.o
  ar rcs "$2" steps.o
}

uses_steps() {
  uses 'add_library(work work.c)' "$@"
  echo 'long steps(void);' >>src/chain.h
  set_work 'steps()'
}

test_a_variable_that_the_base_lacks_is_a_doubt_until_it_is_declared() { # portable
  # shellcheck disable=SC2016
  uses 'add_library(work work.c)' 'target_compile_definitions(work PRIVATE WIDE=0$ENV{WIDE})' \
    'string(TIMESTAMP now)' 'target_compile_definitions(work PRIVATE BUILT="${now}")'
  set_work '(WIDE ? 10000 : 50000)'
  branch
  set_work 50000
  WIDE=1 configure
  build
  strictly 8
  doubts_are built_differently
  says "compiles work.c with another choice of -DWIDE" base.environment
  WIDE=1 strictly 8
  says "hash: slower by"
  declare_base 'environment: [WIDE]'
  WIDE=1 configure
  build
  WIDE=0 strictly 8
  says "hash: slower by"
  doubts_are ''
}

test_a_kept_base_is_built_again_when_the_machine_changes() {
  archive 50000 outside/libsteps.a
  uses_steps 'target_link_libraries(work steps)' "target_link_directories(work PUBLIC \"$PWD/outside\")"
  branch
  echo >src/README
  commit src
  configure
  build
  strictly 0
  touch mark outside/libsteps.a
  strictly 0
  same "$(find build/myelin-base -name build.log -newer mark)" ""
  archive 10000 outside/libsteps.a
  touch -d yesterday outside/libsteps.a
  set_work '5 * steps()'
  build
  strictly 8
  says "hash: slower by"
}

test_a_new_pin_is_a_doubt_unless_the_base_installs_its_own() {
  # shellcheck disable=SC2016
  uses_steps 'target_link_libraries(work ${CMAKE_SOURCE_DIR}/deps/libsteps.a)' 'execute_process(COMMAND git status)'
  # shellcheck disable=SC2016
  echo 'mkdir -p deps; echo "long steps(void) { return $(cat conan.lock); }" | cc -xc -c - -o deps/s.o; ar rcs deps/libsteps.a deps/s.o' >src/get
  echo /deps >src/.gitignore
  echo 10000 >src/conan.lock
  declare_base 'shared: deps'
  branch
  echo 50000 >src/conan.lock
  mkdir src/docs
  echo sphinx >src/docs/requirements.txt
  commit src
  (cd src && sh get)
  configure
  build
  strictly 8
  doubts_are dependencies_changed
  says "the change touches conan.lock, which"
  cp src/deps/libsteps.a kept.a
  declare_base "prepare: 'test -e deps/libsteps.a || sh get'"
  strictly 8
  says "hash: slower by"
  doubts_are ''
  cmp src/deps/libsteps.a kept.a
  declare_base "prepare: 'echo no mirror; false'"
  strictly 8
  says "does not prepare" "no mirror"
}

# fetching TAG [ARG...]: the project takes its work from the repository `remote`.
fetching() {
  uses 'include(FetchContent)' "set(tag $1)" "FetchContent_Declare(work GIT_REPOSITORY \"$PWD/remote\" # (a fork)" \
    "  GIT_TAG \${tag} ${*:2})" 'FetchContent_MakeAvailable(work)'
}

two_releases() {
  mkdir remote
  scripted_chain >remote/chain.h
  echo 'add_library(work work.c)' >remote/CMakeLists.txt
  local steps
  for steps in 10000 50000; do
    printf '#include "chain.h"\nuint64_t work(uint64_t v) { return chain(v, %s); }\n' $steps >remote/work.c
    commit remote
    git -C remote tag v$steps
  done
}

test_a_fetched_dependency_is_shared_only_if_cmake_read_both_declarations_alike() { # portable
  two_releases
  fetching v10000
  branch
  fetching v50000
  configure
  build
  strictly 8
  says "hash: slower by"
  commit src
  git -C src branch -f main
  echo '# a comment' >>src/CMakeLists.txt
  build
  mv remote offline
  strictly 0
}

test_the_change_that_adopts_myelin_fetches_nothing_again() {
  two_releases
  fetching v10000
  sed -i /[Mm]yelin/d src/CMakeLists.txt
  branch
  fetching v10000
  configure
  build
  mv remote offline
  strictly 0
}

test_a_changed_patch_is_measured() {
  two_releases
  # shellcheck disable=SC2016
  fetching v10000 PATCH_COMMAND sh '"${CMAKE_SOURCE_DIR}/patch"'
  echo true >src/patch
  branch
  echo 'sed -i s/10000/50000/ work.c' >src/patch
  configure
  build
  strictly 8
  says "hash: slower by"
}

test_a_checkout_beside_the_projects_is_found() {
  uses 'add_subdirectory(../beside beside)'
  mkdir beside
  mv src/work.c src/chain.h beside
  echo 'add_library(work work.c)' >beside/CMakeLists.txt
  echo /build >src/.gitignore
  branch
  echo >src/README
  commit src
  expect 0 cmake -S src -B src/build -G Ninja -DCMAKE_BUILD_TYPE=Release -DMyelin_DIR="$BUILD"
  ln -s src/build build
  build
  strictly 0
}

test_a_kept_base_is_built_again_when_data_of_the_machine_changes() {
  uses "file(STRINGS \"$PWD/steps.txt\" steps)" 'add_library(work work.c)' 'target_compile_definitions(work PRIVATE STEPS=${steps})'
  set_work STEPS
  echo 50000 >steps.txt
  commit src
  echo 'int edit;' >>src/work.c
  configure
  build
  against main 0
  echo 10000 >steps.txt
  configure
  build
  against main 0
  holds build/myelin-results/speed.comparison.json '.cases[0].relative_delta | fabs < 0.01'
}

test_and_when_a_package_is_newly_found() {
  uses 'add_library(work work.c)' "find_path(FAST fast.h PATHS \"$PWD/package\")" 'set(steps 50000)' 'if(FAST)' 'set(steps 10000)' 'endif()' \
    'target_compile_definitions(work PRIVATE STEPS=${steps})'
  set_work STEPS
  commit src
  echo 'int edit;' >>src/work.c
  configure
  build
  against main 0
  mkdir package
  touch package/fast.h
  configure
  build
  against main 0
  holds build/myelin-results/speed.comparison.json '.cases[0].relative_delta | fabs < 0.01'
}

run_tests "$@"
