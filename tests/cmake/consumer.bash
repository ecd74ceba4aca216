# shellcheck shell=bash
# A user's project, made in the test's folder.
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
CLOCK=scripted
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid

scripted_chain() { echo '#define SCRIPTED_CLOCK' && cat "$SOURCE/tests/programs/chain.h"; }

# project LANGUAGES LINE...: writes src/, with a library whose work is set in work.c.
project() {
  mkdir -p src
  printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' "project(consumer VERSION 1.2 LANGUAGES $1)" "${@:2}" >src/CMakeLists.txt
  scripted_chain >src/chain.h
  set_work 10000
  cat >src/bench.c <<'END'
#include <myelin.h>
uint64_t work(uint64_t value);
MYELIN_BENCHMARK(hash, b)
{
    uint64_t value = (uint64_t)myelin_dim(b, "start", 1);
    while (myelin_next(b)) {
        value = work(value);
        myelin_keep(&value);
    }
}
END
}

# set_work STEPS: each step takes exactly 10 ns, on the clock of tests/programs/chain.h.
set_work() {
  printf '#include "chain.h"\nuint64_t work(uint64_t value) { return chain(value, %s); }\n' "$1" >src/work.c
}

# shellcheck disable=SC2120
configure() { expect 0 cmake -S src -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DMyelin_DIR="$BUILD" "$@"; }

# shellcheck disable=SC2120
build() { expect 0 cmake --build build "$@"; }

# bench CODE [ARG...]; ctest exits 8 when a test fails.
bench() { expect "$1" ctest --test-dir build -L bench --no-tests=error --output-on-failure "${@:2}"; }

commit() {
  [[ -e $1/.git ]] || git -C "$1" init -q -b main
  git -C "$1" add -A
  git -C "$1" commit -q --allow-empty -m change
}

report() { expect 0 cat build/myelin-results/report.md; }

# uses LINE...: a project whose benchmark `speed` links the library `work`, which a line makes.
uses() {
  project C 'find_package(Myelin REQUIRED)' "$@" 'myelin_add_benchmark(speed SOURCES bench.c LIBRARIES work CONTRACT c.yaml)'
  (cd src && contract 'budget: {relative: 60%}')
}

# against BASE CODE [ARG...]
against() { MYELIN_AGAINST=$1 bench "$2" "${@:3}"; }

# Reads lines of CALL|MESSAGE.
each_is_refused() {
  local call message
  while IFS='|' read -r call message; do
    project C 'find_package(Myelin REQUIRED)' 'add_library(work work.c)' "$call"
    expect 1 cmake -S src -B build -DMyelin_DIR="$BUILD"
    says "$message"
  done
}
