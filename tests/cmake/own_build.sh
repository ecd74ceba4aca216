#!/usr/bin/env bash
# Projects that myelin.yaml describes, with a build line of their own.
# shellcheck disable=SC2016
source "$(dirname "$0")/consumer.bash"

speed=build/myelin-results/speed.comparison.json

declares() { printf '%s\n' 'version: 1' "$@" >myelin.yaml; }

steps() { (cd .. && set_work "$1"); }

# sources: enters src/, which has the files of consumer.bash and no CMakeLists.txt.
sources() {
  project C
  cd src || exit 1
  rm CMakeLists.txt
  printf '%s\n' /build/ '*.o' '*.d' /speed >.gitignore
  today_writes 'src/*.[od]' src/speed
  export INCLUDE=$SOURCE/src/harness/include LIBRARIES=$BUILD/src
}

# made RULE...: Make builds ./speed in the checkout.
made() {
  sources
  printf '%s\n' 'CFLAGS = -O2 -g -I$(INCLUDE)' 'speed: bench.o work.o' \
    $'\t$(CC) $^ -o $@ -L$(LIBRARIES) -lmyelin_bench -lmyelin_harness -lm -pthread' "$@" >Makefile
  declares 'build: make' 'benchmarks:' '  speed: {command: [./speed], harness: myelin}'
}

steps_in_a_header() {
  printf '#include "chain.h"\n#include "steps.h"\nuint64_t work(uint64_t value) { return chain(value, STEPS); }\n' >work.c
  echo '#define STEPS 10000' >steps.h
}

red() { expect 1 myelin diff main --strict; }
green() { expect 0 myelin diff main --strict; }
unproven() { expect 2 myelin diff main --strict; }

test_make_in_the_checkout() {
  made 'CFLAGS += -MD' '-include work.d other.d'
  commit .
  echo 'other.o: other.c' >other.d
  echo 'int unrelated;' >>work.c
  green
  holds $speed '.cases[0].class == "pass" and (.doubts | length == 0)'
  same "$(git status --porcelain)" " M work.c"
  steps 50000
  MYELIN_EXPLAIN=failed red
  absent "build/myelin-base/$(git rev-parse --short=12 main)/today"
  says "slower: speed/hash" "myelin diff $(git rev-parse --short=12 main)"
}

test_meson() {
  needs meson
  sources
  cat >meson.build <<END
project('consumer', 'c')
myelin = declare_dependency(compile_args: '-I$INCLUDE', dependencies: dependency('threads'),
  link_args: ['-L$LIBRARIES', '-lmyelin_bench', '-lmyelin_harness', '-lm'])
executable('speed', 'bench.c', link_with: shared_library('work', 'work.c'), dependencies: myelin)
END
  declares 'build: meson setup build --buildtype=release && ninja -C build' 'benchmarks:' \
    '  speed: {command: [build/speed], harness: myelin}'
  commit .
  echo 'int unrelated;' >>work.c
  green
  steps 50000
  red
  holds $speed '.cases[0].relative_delta > 3.9 and (.doubts | length == 0)'
}

test_a_rule_that_lacks_a_dependency_is_a_stale_build() {
  made
  steps_in_a_header
  commit .
  expect 0 make
  sleep 0.02
  echo '#define STEPS 50000' >steps.h
  red
  says stale_build "steps.h has changed since" work.o "give its rule the dependency"
  rm work.o
  red
  says "slower: speed/hash"

  echo '#define STEPS 10001' >../older.h
  touch -d yesterday ../older.h
  cp -p ../older.h steps.h
  red
  says stale_build
}

test_a_missing_dependency_that_makes_no_difference_is_green() {
  made "CFLAGS += '-DHERE=\"\$(CURDIR)\"'"
  steps_in_a_header
  echo 'const char *built = "at " __TIME__ " in " HERE;' >>work.c
  commit .
  expect 0 make
  sleep 0.02
  echo '/* words */' >>steps.h
  echo '# words' >>Makefile
  green
}

test_the_clean_build_has_todays_submodule() {
  made
  steps_in_a_header
  sed -i 's|"steps.h"|"tuning/steps.h"|' work.c
  mkdir ../tuning
  mv steps.h ../tuning
  commit ../tuning
  commit .
  git -c protocol.file.allow=always submodule -q add "$PWD/../tuning"
  commit .
  sed -i s/10000/10001/ tuning/steps.h
  commit tuning
  expect 0 make
  sleep 0.02
  echo '# words' >>Makefile
  green
  [[ -d build/myelin-base/$(git rev-parse --short=12 main)/today ]]
}

# built_before COMMAND...: the change comes after a build, and Make does nothing about it.
built_before() {
  commit .
  expect 0 make
  sleep 0.02
  "$@"
  git add -A
  unproven
  says built_differently "a clean build of today's sources gives another speed"
  git clean -qfdx
  red
  says "slower: speed/hash"
}

test_other_flags_that_make_does_not_act_on() {
  made 'CFLAGS += -DSTEPS=10000'
  steps_in_a_header
  : >steps.h
  built_before sed -i s/10000/50000/ Makefile
}

test_nor_on_other_flags_in_the_line() {
  made 'CFLAGS += $(MORE)'
  steps_in_a_header
  printf '%s\n' '#ifndef STEPS' '#define STEPS 10000' '#endif' >steps.h
  built_before sed -i 's/^build: make/& MORE=-DSTEPS=50000/' myelin.yaml
}

test_a_header_that_only_the_change_includes() {
  made
  echo '#define STEPS 10000' >steps.h
  commit .
  steps_in_a_header
  green
  sleep 0.02
  echo '#define STEPS 50000' >steps.h
  unproven
  says "steps.h has changed since work.o was made"
}

test_a_generated_file_that_is_not_made_again() {
  made 'work.o: steps.h' 'steps.h:' $'\tcp steps.txt $@'
  steps_in_a_header
  mv steps.h steps.txt
  echo steps.h >>.gitignore
  today_writes src/steps.h
  built_before sed -i s/10000/50000/ steps.txt
}

test_a_source_that_is_removed_and_still_linked() {
  made 'speed: $(patsubst %.c,%.o,$(wildcard fast.c))'
  sed 's/^uint64_t work/__attribute__((weak)) &/; s/10000/50000/' work.c >slow.c
  mv work.c fast.c
  mv slow.c work.c
  built_before rm fast.c
}

test_a_base_that_installs_over_todays_program_is_refused_and_undone() {
  made
  declares "build: make && install speed '$PWD/../installed'" 'benchmarks:' "  speed: {command: [sh, -c, 'exec ../installed'], harness: myelin}"
  sed -i "s|exec ../installed|exec \"$PWD/../installed\"|" myelin.yaml
  commit .
  steps 50000
  today_writes installed
  unproven
  says "the base's build wrote" "which today's benchmark uses"
  cmp speed ../installed
}

test_the_base_is_built_by_its_own_line() {
  made 'CFLAGS += $(MORE)'
  steps_in_a_header
  printf '%s\n' '#ifndef STEPS' '#define STEPS 10000' '#endif' >steps.h
  commit .
  sed -i 's/^build: make/& MORE=-DSTEPS=50000/' myelin.yaml
  red
  says "slower: speed/hash"
}

test_an_untracked_setting_is_a_doubt_until_it_is_shared() {
  made '-include local.mk'
  steps_in_a_header
  printf '%s\n' '#ifndef STEPS' '#define STEPS 50000' '#endif' >steps.h
  commit .
  echo local.mk >>.git/info/exclude
  echo 'CFLAGS += -DSTEPS=10000' >local.mk
  echo 'int unrelated;' >>work.c
  unproven
  says undeclared_file local.mk
  echo 'base: {shared: [local.mk]}' >>myelin.yaml
  green
  holds $speed '.cases[0].relative_delta | fabs < 0.01'
}

test_a_base_that_does_not_build_gets_none_of_todays_objects() {
  made
  commit .
  echo broken >>work.c
  commit .
  steps 50000
  red
  holds $speed '.cases[0].relative_delta > 3.9 and .doubts[0].kind == "other_base"'
}

test_a_lighter_benchmark_hides_nothing() {
  made
  sed -i 's/value = work(value);/for (int i = 0; i < 5; i++) &/' bench.c
  commit .
  sed -i 's/i < 5/i < 1/' bench.c
  steps 50000
  red
  says "today's benchmark on both sides"
}

test_other_arguments_and_variables_get_both_readings() {
  made
  printf '#include <stdlib.h>\n#include "chain.h"\nuint64_t work(uint64_t value) { return chain(value, getenv("SAFE") ? 50000 : 10000); }\n' >work.c
  commit .
  sed -i 's/harness: myelin/&, environment: [SAFE=1]/' myelin.yaml
  unproven
  says workload_changed
}

test_a_benchmark_that_goes_and_a_looser_contract_are_weakenings() {
  made
  contract 'budget: {relative: 10%}'
  declares 'build: make' 'benchmarks:' '  speed: {command: [./speed], harness: myelin, contract: c.yaml}' \
    '  second: {command: [./speed], harness: myelin}'
  commit .
  sed -i /second/d myelin.yaml
  contract 'budget: {relative: 900%}'
  steps 50000
  red
  says "second: the benchmark is gone" budget.relative
}

test_the_change_that_adopts_myelin() {
  made
  mv myelin.yaml ..
  commit .
  mv ../myelin.yaml .
  git add myelin.yaml
  steps 50000
  red
  says "slower: speed/hash" "today's benchmark was built against its code"
}

test_leaving_cmake_for_a_line_is_a_weakening() {
  uses 'add_library(work work.c)'
  commit src
  cd src || exit 1
  declares 'build: "true"' 'benchmarks: {speed: {command: ["true"]}}'
  git add myelin.yaml
  red
  says "replaces the benchmarks and gates of CMakeLists.txt"
}

test_bisect_and_history() {
  made
  commit .
  git tag v1
  echo 'int a;' >>work.c && commit .
  steps 50000 && commit .
  local culprit
  culprit=$(git rev-parse --short=7 HEAD)
  echo 'int b;' >>work.c && commit .
  expect 0 myelin bisect v1..HEAD
  says "$culprit" work
  expect 0 myelin history fill v1..HEAD
  says "measured 3 of 3 commits"
}

test_the_action() {
  made
  commit .
  git update-ref refs/remotes/origin/main main
  export PATH=${MYELIN%/*}:$PATH GITHUB_BASE_REF=main GITHUB_STEP_SUMMARY=$PWD/../summary INPUT_STRICT=true
  echo 'int unrelated;' >>work.c
  GITHUB_OUTPUT=../output expect 0 "$SOURCE/ci/action/cache-key"
  expect 0 grep "key=myelin-base-$(git rev-parse main)" ../output
  expect 0 "$SOURCE/ci/action/run"
  steps 50000
  expect 1 "$SOURCE/ci/action/run"
  expect 0 cat ../summary
  says "1 passed" "1 failed"
}

test_a_kernels_gate() { # slow
  needs nvcc
  needs cuobjdump
  sources
  echo '__global__ void scale(float *x) { x[threadIdx.x] *= 2.0f; }' >k.cu
  printf '%s\n' 'version: 1' 'gates:' '  shipped: {kind: kernels, files: [k.o]}' >gates.yaml
  declares 'build: nvcc -arch=sm_80 -c k.cu' 'gates: gates.yaml'
  commit .
  echo '// words' >>k.cu
  green
  echo '__global__ void scale(float *x) { float t[1024]; for (int i = 0; i < 1024; i++) t[i] = x[i]; x[threadIdx.x] = t[(int)x[99] & 1023]; }' >k.cu
  red
  says gate.project.shipped "local memory"
}

test_mistakes_name_their_place() {
  made
  commit .
  local lines message
  while IFS='|' read -r lines message; do
    printf 'version: 1\n%b\n' "$lines" >myelin.yaml
    expect 2 myelin diff
    says "$message"
  done <<'END'
build: make|myelin.yaml:2:8: `build` needs `benchmarks` or `gates`
benchmarks: {a: {command: [x]}}|this needs `build`
build: make\nbenchmarks: {a: {harness: myelin}}|command
build: make\nbenchmarks: {a/b: {command: [x]}}|myelin.yaml:3:14
build: make\nbenchmarks: {a: {command: [x], environment: [FAST]}}|'FAST' is not KEY=value
build: make\nbenchmarks: {a: {command: [./speed], harness: gogle}}|google
build: make none\nbenchmarks: {a: {command: [x]}}|the working tree does not build
build: make\nbenchmarks: {a: {command: [./sped]}}|sped
END
}

run_tests "$@"
