# shellcheck shell=bash
# A user's project, made in the test's folder.
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
CLOCK=scripted
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid

# A line for each of the user's files: those of src/, of every checkout in the test's folder, and of
# the install prefixes. git may add objects, and `myelin history` has a ref and a lock of its own.
users_files() {
  local top="${OUTPUT%/*}/a b" path roots=() left_out=()
  for path in "$top"/{src,prefix} ~/.local "$top"/{,*/,*/*/}.git; do
    [[ ! -e $path || $path == "$top"/build/* ]] || roots+=("${path%/.git}")
  done
  for path in "$top"/{,*/}*/CMakeCache.txt; do
    [[ -e $path ]] || continue
    left_out+=(-o -path "${path%/*}")
    path=$(sed -n 's/^CMAKE_INSTALL_PREFIX:[A-Z]*=//p' "$path")
    [[ $path != "${OUTPUT%/*}"/* || ! -e $path ]] || roots+=("$path")
  done
  for path in "${written_today[@]}"; do left_out+=(-o -path "$top/$path"); done
  ((${#roots[@]})) || return 0
  find "${roots[@]}" -regextype egrep \( -name build -type d "${left_out[@]}" \
    -o -regex '.*/\.git/(.*/)?(objects|lfs|refs/myelin|myelin-history.lock)' \) -prune \
    -o -type d -printf '%p %y %m\n' -o -printf '%p %y %s %m %T@ %C@\n' | LC_ALL=C sort -u
}

# today_writes PATTERN...: from here on, today's side may change these files of the test's folder.
written_today=()
today_writes() { written_today+=("$@"); }

# harmless COMMAND...: fails the test if the command changes a file of the user's. It goes before
# `expect`, which would hide the list of those.
harmless() {
  local before after status
  before=$(users_files)
  "$@"
  status=$?
  after=$(users_files)
  [[ $before == "$after" ]] || fail "the user's files have changed: $(diff <(echo "$before") <(echo "$after") || true)"
  return $status
}

# Whatever `expect` runs must be harmless if it may build a base.
eval "unwatched_$(declare -f expect)"
expect() {
  local paired='[ /](ctest|action/run) ' building='[ /](myelin (diff|bisect|history fill|history check) |MYELIN_AGAINST=)'
  if [[ "$* " =~ $building || (${MYELIN_AGAINST:-}${GITHUB_BASE_REF:-} && "$* " =~ $paired) ]]; then
    harmless unwatched_expect "$@"
  else
    unwatched_expect "$@"
  fi
}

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
