#!/usr/bin/env bash
# The examples in the README, the getting-started page and the recipe for Make, as they are printed there.
source "$(dirname "$0")/consumer.bash"
source "$(dirname "$0")/../cuda.bash"

# follow: reads Markdown. A block of code goes to the file that the paragraph before it starts with,
# and each line of a block of shell is run, and has to fail if it ends in "# fails".
follow() {
  local line file kind="" code
  while IFS= read -r line; do
    if [[ $line == '```'* ]]; then
      kind=${line#'```'}
      [[ ! $kind || $kind == sh ]] || : >"$file"
    elif [[ $kind == sh ]]; then
      code=0
      [[ $line != *'# fails' ]] || code=8
      expect $code bash -c "$line" </dev/null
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
  sed -i s/10000/40000/ google.cpp
  [[ $kernels ]] || scale k.cu 0.1
  expect 8 bash -ec "$(block sh README.md)"
  says "work: slower by"
  [[ $kernels ]] || says "[fp64]"
}

test_the_readmes_contract() {
  block yaml README.md >perf.yaml
  expect 0 myelin run --harness text --contract perf.yaml -- echo 'parse: 512.3 MB/s'
  says "measured parse - 512.3 MB/s"
}

test_the_readme() { # portable
  installed
  sed -n '/^## In your project/,/^## [^I]/p' "$SOURCE/README.md" >../page
  # shellcheck disable=SC2016
  (($(sed -n '/^```/,/^```/p' ../page | grep -cv '^```') < 29))
  follow <../page
  says "recorded" "speed: "
  holds build/myelin-results/speed.comparison.json '.cases[0].name == "hash"'
}

test_the_recipe_for_make() {
  installed
  export PATH=~/.local/bin:$PATH
  project C
  mv src/bench.c src/speed.c
  block make docs/other-builds.md >src/Makefile
  block yaml docs/other-builds.md >src/myelin.yaml
  today_writes project/src/speed
  commit src
  set_work 40000
  expect 1 env -C src bash -ec "$(block sh docs/other-builds.md)"
  says "hash: slower by"
  export PKG_CONFIG_PATH=~/.local/lib/pkgconfig
  same "$(pkg-config --modversion myelin)" "$("$(pkg-config --variable runner myelin)" --version | cut -d' ' -f2)"
}

test_getting_started() {
  installed
  # Both versions of the function get their time from the scripted clock.
  scripted_chain >chain.h
  sed -E 's/^#include <std(def|io).h>/&\n#include "chain.h"/; s/size_t words = 0;/& spend(20 * size);/; s/char pair.3.;/& spend(2000);/' \
    "$SOURCE/docs/getting-started.md" >../page
  follow <../page
  says "ran, with nothing to compare" "got a paired run against its commit" "count/size=262144: slower by"
}

run_tests "$@"
