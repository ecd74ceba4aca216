#!/usr/bin/env bash
# The examples in the README, the page on optimising and the recipe for Make, as they are printed there.
source "$(dirname "$0")/consumer.bash"
source "$(dirname "$0")/../cuda.bash"

# follow: reads Markdown. A block of code goes to the file that the paragraph before it starts with,
# and each line of a block of shell is run.
follow() {
  local line file kind=""
  while IFS= read -r line; do
    if [[ $line == '```'* ]]; then
      kind=${line#'```'}
      [[ ! $kind || $kind == sh ]] || : >"$file"
    elif [[ $kind == sh ]]; then
      expect 0 bash -c "$line" </dev/null
      cat "$OUTPUT" >>../transcript
    elif [[ $kind ]]; then
      echo "$line" >>"$file"
    elif [[ $line =~ ^\`([A-Za-z]+\.[a-z]+)\` ]]; then
      file=${BASH_REMATCH[1]}
    fi
  done
  expect 0 cat ../transcript
}

installed() {
  expect 0 cmake --install "$BUILD" --prefix ~/.local
  PATH=~/.local/bin:$PATH
  mkdir project
  cd project
}

# block LANGUAGE FILE: the first such block of a page.
block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`\$/q; /^\`\`\`/!p}" "$SOURCE/$2"; }

test_the_readmes_first_screen() {
  installed
  project CXX 'find_package(benchmark REQUIRED)' 'add_executable(my_benchmarks google.cpp)' \
    'target_link_libraries(my_benchmarks benchmark::benchmark)'
  cd src
  sed '/^static void errs/,/^BENCHMARK(crashes)/d; /odd/d' "$SOURCE/tests/programs/google.cpp" >google.cpp
  echo /build/ >.gitignore
  local kernels=d
  if (needs_toolkit); then
    kernels=
    printf '%s\n' 'enable_language(CUDA)' 'add_library(my_kernels k.cu)' >>CMakeLists.txt
    scale k.cu 0.1f
  fi
  block cmake README.md | sed "${kernels:+/add_kernels/d}" >>CMakeLists.txt
  commit .
  git update-ref refs/remotes/origin/main HEAD
  sed -i s/10000/40000/ google.cpp
  [[ $kernels ]] || scale k.cu 0.1
  expect 1 env myelin diff main --strict
  says "work: slower by"
  [[ $kernels ]] || says "[fp64]"
  expect 8 bash -ec "$(block sh docs/ci.md)"
  says "work: slower by"
}

test_the_readmes_contract() {
  grep -B2 '^read:' "$SOURCE/README.md" >perf.yaml
  expect 0 myelin run --harness text --contract perf.yaml -- echo 'parse: 512.3 MB/s'
  says "measured parse - 512.3 MB/s"
}

test_the_recipe_for_make() {
  installed
  project C
  mv src/bench.c src/speed.c
  block make docs/cmake.md >src/Makefile
  block yaml docs/cmake.md >src/myelin.yaml
  today_writes project/src/speed
  commit src
  set_work 40000
  expect 1 env -C src bash -ec "$(block sh docs/cmake.md)"
  says "hash: slower by"
  export PKG_CONFIG_PATH=~/.local/lib/pkgconfig
  same "$(pkg-config --modversion myelin)" "$("$(pkg-config --variable runner myelin)" --version | cut -d' ' -f2)"
}

test_optimising_a_function_and_keeping_a_baseline() { # portable
  installed
  # Both versions of the function get their time from the scripted clock.
  scripted_chain >chain.h
  sed -E 's/^#include <std(def|io).h>/&\n#include "chain.h"/; s/^    for .*i < size; i/spend(20 * size); &/; s/char pair.3.;/& spend(200);/' \
    "$SOURCE/docs/optimising.md" | sed '/^## /,$d' >../page
  follow <../page
  says "faster: speed/count -"
  commit .
  build
  sed -n '/^## Stored baselines/,/^On /p' "$SOURCE/docs/verdicts.md" | follow
  holds build/myelin-results/speed.comparison.json '.outcome == "passed" and .enforced and (.paired | not)'
}

run_tests "$@"
