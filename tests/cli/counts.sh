#!/usr/bin/env bash
# Allocations, peak memory and instructions.
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted
source "$SOURCE/tests/counted.bash"

heap() { contract 'metrics: {allocations: {relative: 0%}, allocated_bytes: {relative: 0%}}'; }

test_allocations_are_those_of_the_timed_loop_on_every_thread() {
  counted old
  heap
  run 0 old none,relatives,paused,rare,threaded
  values '. == {"none allocations": 0, "none allocated_bytes": 0, "relatives allocations": 8,
    "relatives allocated_bytes": 1100, "paused allocations": 1, "paused allocated_bytes": 24,
    "rare allocations": 0.25, "rare allocated_bytes": 4, "threaded allocations": 1, "threaded allocated_bytes": 40}'
}

test_one_more_allocation_fails_stored_paired_and_at_a_ceiling() {
  counted old
  counted new -DEXTRA=1
  heap
  run 0 old none -o base
  run 0 old none --baseline base.manifest.json --enforce-budget
  run 1 new none --baseline base.manifest.json --enforce-budget
  says "none: allocations (calls) rose by 1, from 0 to 1, over the budget of 0%"
  row allocations '.baseline == 0 and .current == 1 and .relative_delta == null and .class == "fail" and .better == "lower"'
  run 1 new none --against ./old --enforce-budget
  run 0 old none --against ./new --enforce-budget
  contract 'metrics: {allocations: {ceiling: 0}}'
  run 0 old none --enforce-budget
  holds $comparison '.outcome == "passed"'
  run 1 new none --enforce-budget
  says "is 1, over the ceiling of 0"
}

test_new_is_counted_in_a_shared_library_and_a_replaced_one_is_named() {
  echo 'void *make() { return new char[30]; } void drop(void *p) { delete[] (char *)p; }' >lib.cpp
  c++ -shared -fPIC lib.cpp -o libmake.so
  cat >b.cpp <<'END'
#include <myelin.h>
#include <cstddef>
void *make(); void drop(void *);
#ifdef POOL
alignas(16) static char pool[64];
void *operator new(std::size_t) { return pool; }
void operator delete(void *) noexcept {}
#endif
MYELIN_BENCHMARK(makes, b) { while (myelin_next(b)) drop(make()); }
END
  WITH=c++ FROM=b.cpp counted plain ./libmake.so
  WITH=c++ FROM=b.cpp counted pooled ./libmake.so -DPOOL
  heap
  run 0 plain makes
  values '. == {"makes allocations": 1, "makes allocated_bytes": 30}'
  run 0 pooled makes
  says "an operator new of its own"
  values '.["makes allocations"] == null'
}

test_what_hides_allocations_is_named_and_never_counts_as_none() { # native
  cat >other.c <<'END'
#include <stddef.h>
void *__libc_malloc(size_t);
void *malloc(size_t size) { return __libc_malloc(size); }
END
  cc -shared -fPIC other.c -o libother.so
  counted fixed -static 2>/dev/null
  counted checked -fsanitize=address
  counted own other.c
  counted linked ./libother.so
  counted old
  contract 'metrics: {allocations: {ceiling: 100}}'
  local program
  local -A causes=([fixed]="linked statically" [checked]=sanitizer [own]="a malloc of its own" [linked]="another allocator, libother.so")
  for program in "${!causes[@]}"; do
    run 1 "$program" relatives --enforce-budget
    says missing_current_metric "${causes[$program]}"
    row allocations '.current == null and .class == "missing"'
  done
  run 1 old spawns --enforce-budget
  says "its loop starts other processes"
}

test_a_peak_is_of_one_case_and_a_larger_buffer_fails() { # native
  counted old
  counted new -DEXTRA=1
  contract 'metrics: {peak_memory: {relative: 5%}}'
  run 0 old large,steps -o base
  run 0 old large,steps --baseline base.manifest.json --enforce-budget
  values '(.["large peak_memory"] - .["steps peak_memory"]) / 1048576 | . > 7.5 and . < 8.5'
  run 1 new large --against ./old --enforce-budget
  says "large: peak_memory rose by"
  contract 'metrics: {peak_memory: {ceiling: 12MiB}}'
  run 0 old large --enforce-budget
  run 1 new large --enforce-budget
  says "over the ceiling of 12 MiB"
}

test_a_faster_case_is_not_blamed_for_getting_through_more_iterations() {
  counted old
  counted new -DEXTRA=2
  contract 'metrics: {peak_memory: {relative: 0%}}'
  run 0 new leaks --against ./old --enforce-budget
}

# No peak is below that of the small process which starts the program, and a sanitizer makes that large.
test_a_commands_peak_is_its_own() { # plain
  echo '#include <stdlib.h>
#include <string.h>
char *volatile kept; int main(void) { kept = memset(malloc(MIB << 20), 1, MIB << 20); }' >t.c
  cc -DMIB=16 t.c -o small
  cc -DMIB=32 t.c -o large
  contract 'metrics: {peak_memory: {relative: 5%}}'
  run 1 large b --harness command --against ./small --enforce-budget
  row peak_memory '(.current - .baseline) / 1048576 | . > 15.5 and . < 16.5'
  row peak_memory '.baseline < 18 * 1048576'
  heap
  run 1 large b --harness command --against ./small --enforce-budget
  says "a command has no loop"
}

test_valgrind_counts_the_loop_alone_and_one_percent_fails() { # slow
  needs valgrind
  counted old
  counted new -DEXTRA=1
  contract 'metrics: {instructions: {relative: 0.5%, source: valgrind}}'
  run 0 old steps,paused,threaded -o base
  run 0 old steps,paused,threaded --baseline base.manifest.json --enforce-budget
  row instructions '.counted_by == "valgrind" and .current == .baseline'
  # Each has 50,000 steps of three or four instructions.
  values '[.[]] | length == 3 and min > 150000 and max < 250100 and max / min < 1.01'
  run 1 new steps --against ./old --enforce-budget
  row instructions '.relative_delta > 0.0099 and .relative_delta < 0.0101'
  says "steps: instructions (valgrind) rose"
  edit base.manifest.json '.cases[].metrics[].source = "counters"'
  run 1 old steps --baseline base.manifest.json --enforce-budget
  says metric_source_mismatch
  row instructions '.class == "rejected" and .baseline == null'
}

test_valgrind_counts_a_command_with_its_children() { # slow
  needs valgrind
  echo 'int main(void) { for (volatile int i = 0; i < STEPS; i++); }' >t.c
  local steps
  for steps in 1000000 2000000; do
    cc -DSTEPS=$steps t.c -o t$steps
    printf '#!/bin/sh\n./t%s\ntrue\n' $steps >s$steps
    chmod +x s$steps
  done
  contract 'metrics: {instructions: {relative: 1%, source: valgrind}}'
  run 1 s2000000 b --harness command --against ./s1000000 --enforce-budget
  row instructions '.current - .baseline | . > 3e6 and . < 9e6'
}

test_hardware_counters_come_first_and_the_lack_of_both_is_named() {
  cat >b.c <<'END'
#include <myelin.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
static void *fault(void *unused) {
  size_t size = 100 * (size_t)getpagesize();
  munmap(memset(mmap(0, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, size), size);
  return unused;
}
MYELIN_BENCHMARK(faults, b) {
  while (myelin_next(b)) {
    pthread_t other;
    myelin_pause(b), fault(0), myelin_resume(b);
    pthread_create(&other, 0, fault, 0), pthread_join(other, 0);
  }
}
END
  FROM=b.c counted b
  cc -D_GNU_SOURCE -shared -fPIC "$SOURCE/tests/fakes/events.c" -o events.so
  contract 'run: {time_limit: 400ms}' 'metrics: {instructions: {ceiling: 1000}}'
  mkdir bare
  export ASAN_OPTIONS=verify_asan_link_order=0
  expect 1 env LD_PRELOAD=./events.so FAKE_EVENTS=none PATH=bare "$MYELIN" run -n 8 --contract c.yaml --enforce-budget -- ./b
  says "this machine has no hardware counters, and Valgrind is not installed"
  expect 0 env LD_PRELOAD=./events.so PATH=bare "$MYELIN" run -n 8 --contract c.yaml -- ./b
  # A container may forbid even the kernel's own counters, and some CPUs are refused.
  [[ $(flat) != *"Valgrind is not installed"* ]] || exit 77
  row instructions '.counted_by == "counters" and .current >= 100 and .current < 110'
}

test_google_benchmark_is_counted_unmodified() { # slow plain
  c++ -O2 "$SOURCE/tests/programs/counted_google.cpp" -lbenchmark -pthread -o old
  heap
  run 0 old objects,paused,together --harness google
  values '. == {"objects allocations": 3, "objects allocated_bytes": 172, "paused/iterations:2 allocations": 1,
    "paused/iterations:2 allocated_bytes": 8, "together/threads:2 allocations": null, "together/threads:2 allocated_bytes": null}'
  says "runs it on several threads"
  contract 'metrics: {peak_memory: {relative: 5%}}'
  run 0 old objects,paused --harness google
  values 'map(. / 1048576) | min < 8 and max > 16 and max < 24'
  needs valgrind
  c++ -O2 -DEXTRA=1 "$SOURCE/tests/programs/counted_google.cpp" -lbenchmark -pthread -o new
  contract 'metrics: {instructions: {relative: 0.5%, source: valgrind}}'
  run 1 new short --harness google --against ./old --enforce-budget
  row instructions '.relative_delta > 0.009 and .relative_delta < 0.0101'
}

test_no_option_of_a_google_benchmark_case_changes_its_count() { # slow
  c++ -O2 "$SOURCE/tests/programs/counted_google.cpp" -lbenchmark -pthread -o old
  heap
  run 0 old 'plain*,pausing*,batched*,slow_start*,fixture*' --harness google
  values '[.[]] == [range(19) | 1, 40]'
  run 0 old cold --harness google
  values '[.[]] == [1.25, 290]'
  expect 0 myelin run -n 8 --contract c.yaml --harness google --filter 'p*repeats:1*' -- ./old \
    --benchmark_min_warmup_time=0.001 --benchmark_report_aggregates_only=true
  values '[.[]] == [range(3) | 1, 40]'
  needs valgrind
  contract 'metrics: {instructions: {relative: 0%, source: valgrind}}'
  run 0 old 'plain_*,plain/min*/repeats:3,fixture*,pausing*' --harness google
  # A pause adds the harness's own instructions.
  values '[.[]] | length == 7 and min > 2000 and max - min < 500'
  values 'with_entries(select(.key | test("pausing") | not)) | [.[]] | unique | length == 1'
  values 'with_entries(select(.key | test("pausing"))) | [.[]] | unique | length == 1'
}

test_what_keeps_a_google_benchmark_case_from_being_counted_is_named() { # slow
  c++ -O2 "$SOURCE/tests/programs/counted_google.cpp" -lbenchmark -pthread -o old
  heap
  run 0 old 'twin*' --harness google
  values '[.[]] == [null, null, null, null]'
  says "another case has its name"
  # Versions before 1.6.2 refuse the option.
  printf '#!/bin/sh\ncase "$*" in *--benchmark_min_warmup_time*) exit 1 ;; esac\nexec ./old "$@"\n' | install /dev/stdin older
  run 0 older plain_alone,pausing_alone,plain/repeats:1,plain_mean --harness google
  values '[.[]] == [1, 40, null, null, null, null, 1, 40]'
  says "as versions before 1.6.2 do"
  c++ -O2 -DSCRIPTED_CLOCK "$SOURCE/tests/programs/counted_google.cpp" -lbenchmark -pthread -o own
  run 0 own plain_alone,plain_mean --harness google
  values '[.[]] == [null, null, null, null]'
  says "it does not read the preloaded clock"
}

test_a_case_that_throws_is_sampled_after_a_jit_has_registered_frames() { # slow
  cat >b.cpp <<END
#include "$SOURCE/tests/programs/chain.h"
#include <myelin.h>
extern "C" void __register_frame(void *);
// A table of unwinding data with one common entry, and one for 16 bytes of code at 4096.
alignas(8) static uint32_t frames[] = {12, 0, 0x78010001, 16, 20, 20, 4096, 0, 16, 0, 0};
extern "C" __attribute__((noinline)) void throws() {
  for (int i = 0; i < THROWS; i++)
    try { spend(1000); throw i; } catch (int) {}
}
static const bool is_registered = (__register_frame(frames), true);
MYELIN_BENCHMARK(unwinds, b) { while (myelin_next(b)) throws(); }
END
  WITH=c++ FROM=b.cpp counted old -DTHROWS=10
  WITH=c++ FROM=b.cpp counted new -DTHROWS=30
  expect 1 myelin run --enforce-budget --explain failed --against ./old -- ./new
  holds $comparison '.cases[0].explanation.functions[0].name == "throws"'
}

run_tests "$@"
