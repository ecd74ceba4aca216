#!/usr/bin/env bash
# What ci/package makes, which is in the folder PACKAGES, and the source with another C library.
# ci/portability runs these.
source "$(dirname "$0")/cmake/consumer.bash"

slower_by_edit() {
  uses 'add_library(work work.c)'
  echo 'metrics: {allocations: {relative: 0%}}' >>src/c.yaml
  echo /build/ >src/.gitignore
  commit src
  set_work 40000
}

test_after_pip_install_nothing_else_has_to_be_set() {
  expect 0 python3 -m pip install --no-index --prefix "$PWD/my env" --find-links "$PACKAGES" myelin-gate
  local prefix
  prefix=$(dirname "$(dirname "$(find "$PWD/my env" -path '*/bin/myelin')")")
  PATH=$prefix/bin:$PATH
  slower_by_edit
  expect 1 env -C src myelin diff --strict
  says "slower: speed/hash" "1 metric within budget"
  PKG_CONFIG_PATH=$prefix/lib/pkgconfig expect 0 pkg-config --variable runner myelin
  says /bin/myelin
  fake_gpu
  expect 0 env myelin probe --device cuda --summary
  says "Stand-in H100"
}

# It carries an unwinder of its own.
test_the_archives_runner_names_the_guilty_function() {
  tar -xf "$PACKAGES"/myelin-*-x86_64.tar.gz --strip-components 1
  real_clock
  MYELIN=$PWD/bin/myelin expect 0 bash "$SOURCE/tests/cli/explain.sh" test_the_caller_answers_for_a_function_that_it_calls_more_often
}

# Without binfmt, each program is started through a script.
test_the_runner_for_aarch64_pairs_two_programs() {
  local side qemu=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
  tar -xf "$PACKAGES"/myelin-*-aarch64.tar.gz --strip-components 1
  real_clock
  project C
  for side in 10000 40000; do
    set_work $side
    expect 0 aarch64-linux-gnu-gcc -O2 -Iinclude src/{bench,work}.c -Llib -lmyelin_bench -lmyelin_harness -o $side.program
    printf '#!/bin/sh\nexec %s "%s" "$@"\n' "${qemu[*]}" "$PWD/$side.program" >$side
    chmod +x $side
  done
  expect 1 "${qemu[@]}" bin/myelin run --enforce-budget --against ./10000 -- ./40000
  says "hash: slower by"
  expect 0 "${qemu[@]}" bin/myelin report benchmark_results.comparison.json --format csv
  says fail
  expect 0 "${qemu[@]}" bin/myelin probe --summary
  says aarch64
}

test_the_source_compiles_with_musl() {
  ln -s /usr/include/{linux,asm-generic,"$(gcc -dumpmachine)/asm",yaml.h,zlib.h,zconf.h,cjson/cJSON.h} .
  find "$SOURCE/src" -name '*.c' -print0 | expect 0 xargs -0 musl-gcc -fsyntax-only -std=c11 -D_GNU_SOURCE -DMYELIN_VERSION='""' \
    -DDRIVERS= -I. -I"$SOURCE/src" -I"$SOURCE/src/harness/include" -Werror=implicit-function-declaration
}

run_tests "$@"
