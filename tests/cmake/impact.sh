#!/usr/bin/env bash
# Only the cases that a change can reach are measured in full.
source "$(dirname "$0")/consumer.bash"
comparison=build/myelin-results/speed.comparison.json

untouched() { same "$(jq -r '[.cases[] | select(.untouched) | .name] | sort | join(" ")' $comparison)" "$1"; }

# edit_source SED: the only change beside the base.
edit_source() {
  git -C src checkout -q .
  sed -i "$1" src/parts.cpp
  ! git -C src diff --quiet || fail "nothing matches $1"
  build
}

# parts KIND [LINE...]: a library with one way to be slower for each case. A number that is marked, as in
# `1000 /*code*/`, is the work that its case does.
parts() {
  project "C CXX" 'find_package(Myelin REQUIRED)' "${@:2}" "add_library(work $1 parts.cpp)" \
    'myelin_add_benchmark(speed SOURCES bench.c LIBRARIES work CONTRACT c.yaml)'
  (cd src && contract 'budget: {relative: 20%}')
  cat >src/parts.cpp <<'END'
#include "chain.h"
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>
#define APART __attribute__((noinline))
#define PART extern "C" APART uint64_t
template <typename T> static T opaque(T value) { __asm__ volatile("" : "+r"(value)); return value; }

PART code(uint64_t v) { return chain(v, 1000 /*code*/); }
static inline uint64_t inner(uint64_t v) { return chain(v, 1000 /*inlined*/); }
PART inlined(uint64_t v) { return inner(v) + 1; }
PART constant(uint64_t v) { return chain(v, (long)((double)opaque(1) * 1000.0 /*constant*/ + 0.25)); }
PART text(uint64_t v) { return chain(v, atol(opaque("1000 /*text*/"))); }
static const long steps[] = {1, 1000 /*table*/};
static const long *const tables[] = {nullptr, steps};
PART table(uint64_t v) { return chain(v, opaque(tables)[1][1]); }
long setting = 1000 /*variable*/;
PART variable(uint64_t v) { return chain(v, setting); }

struct shape { virtual uint64_t run(uint64_t) const = 0; };
struct square : shape { uint64_t run(uint64_t v) const override; };
uint64_t square::run(uint64_t v) const { return chain(v, 1000 /*method*/); }
PART method(uint64_t v) { square one; return opaque<const shape *>(&one)->run(v); }

static long made;
extern "C" APART void prepare() { made = 1000 /*set_up*/; }
PART set_up(uint64_t v) { return chain(v, made); }

APART static uint64_t seldom_step(uint64_t v) { return chain(v, 1000L /*seldom*/ * opaque(1000)); }
PART seldom(uint64_t v) { static long calls; return ++calls % 1000 ? chain(v, 1000) : seldom_step(v); }

APART static uint64_t unlucky_step(uint64_t v) { return chain(v, 1000 /*unlucky*/ * opaque(9)); }
PART unlucky(uint64_t v)
{
    /* Every fourth process, counted in a file that is only added to. */
    static int log = open("processes", O_WRONLY | O_CREAT | O_APPEND, 0666);
    static bool is_unlucky = write(log, "x", 1) == 1 && lseek(log, 0, SEEK_CUR) % 4 == 3;
    return is_unlucky ? unlucky_step(v) : chain(v, 1000);
}

static long started;
__attribute__((constructor)) static void start() { started = opaque(1000 /*constructor*/); }
PART constructor(uint64_t v) { return chain(v, started); }

PART unused(uint64_t v) { return chain(v, 1000 /*unused*/); }
END
  names=(code constant constructor inlined method seldom set_up table text unlucky variable)
  {
    echo '#include <myelin.h>' && echo 'void prepare(void);'
    for name in "${names[@]}"; do
      echo "uint64_t $name(uint64_t);"
      echo "MYELIN_BENCHMARK($name, b) { $([[ $name != set_up ]] || echo 'prepare();') for (uint64_t v = 1; myelin_next(b);) v = $name(v); }"
    done
  } >src/bench.c
  commit src
}

# holds_for_random_edits SEED FILTER. Each round makes some parts five times as slow, and edits others without making them slower.
holds_for_random_edits() {
  local round name script slower left
  RANDOM=$1
  for ((round = 0; round < 6; round++)); do
    script='s|1000 /\*unused|1001 /*unused|' slower=() left=()
    for name in "${names[@]}"; do
      # Each part is made slower at least once, and the constructor, which touches all, in the last round.
      if [[ $name == constructor ]]; then
        choice=$((round == 5 ? 0 : 3))
      else
        choice=$(((${#slower[@]} + ${#name}) % 5 == round ? 0 : RANDOM % 5))
      fi
      case $choice in
        0) script+=";s|1000\\([.0L]* /\\*$name\\*\\)|5000\\1|" && slower+=("$name") ;;
        1) script+=";s|1000\\([.0L]* /\\*$name\\*\\)|999\\1|" ;;
        *) ((round == 5)) || left+=("$name") ;;
      esac
    done
    edit_source "$script"
    MYELIN_BENCH_ENFORCE_BUDGET=1 against main $((${#slower[@]} ? 8 : 0))
    same "$(jq -r '[.cases[] | select(.class != "pass") | .name] | sort | join(" ")' $comparison)" "${slower[*]}"
    untouched "${left[*]}"
    # A case that is touched at once is watched in one process, which need not be an unlucky one.
    holds $comparison ".uncovered |= map(select(.name | startswith(\"unlucky_step\") | not)) | $2"
  done
}

test_no_random_edit_slips_through_a_static_library() { # slow portable
  parts STATIC
  configure
  # The compiler may guess the virtual call's target, and inline it.
  holds_for_random_edits 1 'any(.uncovered[]; .name == "unused") and all(.uncovered[]; .name == "unused" or .may_be_inlined)'
}

test_no_random_edit_slips_through_a_shared_library() { # slow
  parts SHARED
  configure -DCMAKE_BUILD_TYPE=RelWithDebInfo
  holds_for_random_edits 2 '.uncovered == [{name: "unused", file: "parts.cpp", line: 47, may_be_inlined: false}]'
}

test_reports_say_what_was_not_measured_and_what_was_not_covered() {
  parts STATIC
  configure
  edit_source 's|1000 /\*unused|1001 /*unused|'
  MYELIN_STRICT=1 against main 0 -V
  untouched "${names[*]}"
  says "11 untouched cases ran no changed code" "no case ran 1 changed function" "unused (parts.cpp:47)"
  report
  says "**not covered:**" "unused (parts.cpp:47)"
  same "$(find build -name '*myelin-layout*')" ""
  (cd src && contract 'cases: {code: {run: {impact: off}}}')
  against main 0
  untouched "${names[*]:1}"
  (cd src && contract 'run: {impact: off}')
  against main 0
  untouched ""
}

test_under_lto_every_case_is_touched() {
  parts STATIC 'set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)'
  configure
  edit_source 's|1000 /\*code|1001 /*code|'
  against main 0 -V
  untouched ""
  says "every case is taken for touched, as" "LTO"
}

# two_cases LINE...: `hash` calls work() from work.c, and `other` calls what the lines define.
two_cases() {
  uses 'add_library(work work.c other.c)' "${more:-}"
  printf '%s\n' '#include "chain.h"' '#include <stdio.h>' "$@" >src/other.c
  echo 'uint64_t other(void); MYELIN_BENCHMARK(other, b) { while (myelin_next(b)) other(); }' >>src/bench.c
}

test_a_file_that_a_case_reads_counts() {
  more='configure_file(steps.txt . COPYONLY)' two_cases \
    'uint64_t other(void) { static long n; if (!n && fscanf(fopen("steps.txt", "r"), "%ld", &n) != 1) n = 1; return chain(1, n); }'
  echo 1000 >src/steps.txt
  printf '%s\n' 'version: 1' 'base: {own: [steps.txt]}' >src/myelin.yaml
  commit src
  echo 1001 >src/steps.txt
  configure
  build
  against main 0
  untouched hash
}

test_code_that_only_the_base_runs_counts() {
  two_cases 'long steps = 5000;' 'uint64_t other(void) { return chain(1, steps); }' \
    '__attribute__((constructor)) static void tune(void) { steps = 1000; }'
  commit src
  sed -i /constructor/d src/other.c
  configure
  build
  MYELIN_BENCH_ENFORCE_BUDGET=1 against main 8
  untouched ""
}

test_a_member_that_the_linker_now_takes_counts() {
  more='target_sources(work PRIVATE late.c)' two_cases '__attribute__((weak)) long steps(void) { return 1000; }' \
    'uint64_t other(void) { return chain(1, steps()); }'
  echo 'long steps(void) { return 1001; } void late(void) {}' >src/late.c
  commit src
  echo 'void late(void); void unused(void) { late(); }' >>src/work.c
  configure
  build
  against main 0
  untouched hash
}

test_a_command_is_watched_as_a_whole() {
  project C 'find_package(Myelin REQUIRED)' 'add_executable(tool work.c main.c)' 'myelin_add_benchmark(speed COMMAND tool)'
  echo 'unsigned long work(unsigned long); int main(void) { return !work(1); }' >src/main.c
  commit src
  echo 'int unused(void) { return 1; }' >>src/work.c
  configure
  build
  against main 0
  untouched speed
  holds $comparison '[.uncovered[].name] == ["unused"]'
  set_work 10001
  build
  against main 0
  untouched ""
}

test_google_cases_are_told_apart() {
  project "C CXX" 'find_package(Myelin REQUIRED)' 'find_package(benchmark REQUIRED)' 'add_executable(g g.cpp work.c)' \
    'target_link_libraries(g benchmark::benchmark_main)' 'myelin_add_benchmark(speed TARGET g HARNESS google)'
  cat >src/g.cpp <<'END'
#include "chain.h"
#include <benchmark/benchmark.h>
extern "C" uint64_t work(uint64_t);
static void calls(benchmark::State &s) { for (auto _ : s) work(1); }
static void apart(benchmark::State &s) { for (auto _ : s) spend(10000); }
BENCHMARK(calls);
BENCHMARK(apart);
END
  commit src
  set_work 20000
  configure
  build
  MYELIN_STRICT=1 against main 8
  untouched apart
  holds $comparison '[.cases[].class] == ["fail", "pass"]'
}

test_a_large_google_suite_shares_its_costly_launches() { # slow
  project "C CXX" 'find_package(Myelin REQUIRED)' 'find_package(benchmark REQUIRED)' 'add_executable(g g.cpp work.c)' \
    'target_link_libraries(g benchmark::benchmark_main)' 'myelin_add_benchmark(speed TARGET g HARNESS google CONTRACT c.yaml)'
  (cd src && contract 'run: {layouts: off}')
  cat >src/g.cpp <<'END'
#include "chain.h"
#include <benchmark/benchmark.h>
#include <sys/resource.h>
extern "C" uint64_t work(uint64_t);
static const bool started = [] {
    rusage used{};
    while (used.ru_utime.tv_usec + used.ru_stime.tv_usec < 80000)
        getrusage(RUSAGE_SELF, &used);
    return true;
}();
static void all(benchmark::State &s) { for (auto _ : s) work(1); }
static void some(benchmark::State &s) { for (auto _ : s) if (s.range(0) % 7 == 3) work(1); else spend(10000); }
static void none(benchmark::State &s) { for (auto _ : s) spend(10000); }
BENCHMARK(all)->DenseRange(1, 9);
BENCHMARK(some)->DenseRange(1, 12);
BENCHMARK(none)->DenseRange(1, 20);
END
  commit src
  set_work 20000
  configure
  build
  MYELIN_STRICT=1 against main 8
  same "$(jq -r '[.cases[] | select(.class == "fail") | .name] | join(" ")' $comparison)" "$(echo all/{1..9} some/3 some/10)"
  holds $comparison '[.cases[] | select(.untouched and .class == "pass")] | length == 30'
  holds build/myelin-results/speed.manifest.json '.cases[0].ran_apart == "one launch of each serves many cases"'
}

test_a_run_ends_in_time_for_ctests_timeout() {
  real_clock
  project C 'find_package(Myelin REQUIRED)' 'myelin_add_benchmark(speed COMMAND sleep 0.1 CONTRACT c.yaml TIMEOUT 8)'
  (cd src && contract 'run: {samples: 10000, time_limit: 1000s}' 'budget: {min_samples: 10000}')
  configure
  build
  bench 0
  never_says Timeout
  report
  says "CTest's timeout came near before 1 case was reached"
  # Progress does not wait for the test's end.
  ctest --test-dir build -L bench 2>&1 | grep "myelin: speed: measuring, .*% done"
}

run_tests "$@"
