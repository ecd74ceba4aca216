#!/usr/bin/env bash
# The harness, built for AArch64 and driven under qemu-user by this machine's runner.
source "$(dirname "$0")/consumer.bash"

test_an_emulated_benchmark_is_measured_and_compared() { # portable
  needs aarch64-linux-gnu-gcc
  needs qemu-aarch64
  project C "add_subdirectory(\"$SOURCE\" myelin)" 'add_library(work work.c)' \
    'myelin_add_benchmark(speed SOURCES bench.c LIBRARIES work CONTRACT c.yaml)'
  (cd src && contract 'run: {processes: 2}' 'budget: {noisy_dispersion: 10000%}' 'cases: {hash: {dims: {start: -7}}}')
  configure -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
    -DCMAKE_CROSSCOMPILING_EMULATOR='qemu-aarch64;-L;/usr/aarch64-linux-gnu' -DMYELIN_RUNNER="$MYELIN"
  build
  expect 0 file build/speed
  says aarch64
  bench 0
  holds build/myelin-results/speed.manifest.json \
    '.toolchain.target_triple == "aarch64-linux-gnu" and (.cases[0] | .samples == 100 and .input_dimensions.start == -7)'
  build --target myelin-accept
  set_work 200000
  build
  MYELIN_BENCH_ENFORCE_BUDGET=1 bench 8
  says "the median rose from"
}

# Plain char is unsigned there, which the type check on x86 does not see.
test_the_harness_compiles_without_warnings() {
  needs aarch64-linux-gnu-gcc
  expect 0 aarch64-linux-gnu-gcc -std=c11 -D_GNU_SOURCE -O2 -Wall -Wextra -Wconversion -Werror -c \
    -I"$SOURCE/src" -I"$SOURCE/src/harness/include" "$SOURCE"/src/harness/{,common/}*.c
}

run_tests "$@"
