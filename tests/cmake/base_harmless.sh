#!/usr/bin/env bash
# The base never changes a file of the user's.
# shellcheck disable=SC2016
source "$(dirname "$0")/consumer.bash"

# The base's scripts destroy whatever they are pointed to, and the change's scripts leave it alone.
destructive() {
  uses 'add_library(work work.c)' 'set(NOTES "" CACHE FILEPATH "")' \
    'execute_process(COMMAND sh harm.sh notes.db .store/a ${NOTES} ${CMAKE_INSTALL_PREFIX}/share/a WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})' \
    'myelin_add_benchmark(tool COMMAND sh ${CMAKE_SOURCE_DIR}/harm.sh ${CMAKE_SOURCE_DIR}/tracked.txt ${CMAKE_SOURCE_DIR}/new.db ${CMAKE_INSTALL_PREFIX}/share/b CONTRACT any.yaml)'
  printf '%s\n' '*.db' .store >src/.gitignore
  printf '%s\n' 'version: 1' 'budget: {relative: 1000000%}' >src/any.yaml
  echo mine >src/tracked.txt
  cat >src/harm.sh <<'END'
for file; do
  mkdir -p "$(dirname "$file")"
  cat "$file" >/dev/null
  echo more >>"$file"
  chmod 600 "$(realpath "$file")"
  mv "$file" "$file.old"
done
true
END
  commit src
  echo true >src/harm.sh
  mkdir -p src/.store prefix/share
  echo mine | tee src/{notes.db,named.db,.store/a} prefix/share/{a,b} >/dev/null
  configure -DNOTES="$PWD/src/named.db" -DCMAKE_INSTALL_PREFIX="$PWD/prefix"
  build
}

# noticed COMMAND...: `harmless` fails the test for it.
noticed() {
  if (harmless "$@") >noticed.log; then fail "not noticed: $*"; fi
  grep -q "the user's files have changed" noticed.log
}

test_the_watch_on_the_users_files_notices_each_kind_of_change() {
  uses 'add_library(work work.c)'
  commit src
  mkdir installed
  configure -DCMAKE_INSTALL_PREFIX="$PWD/installed"
  noticed touch src/work.c
  noticed chmod +x src/work.c
  noticed sh -c 'cp -p src/work.c old; echo >src/work.c; cp -p old src/work.c'
  noticed mkdir src/new
  noticed rm src/chain.h
  noticed touch installed/new
  noticed git -C src add -A
  noticed git -C src tag v1
  noticed git -C src config some.thing else
  harmless touch build/new
  today_writes 'src/*.log'
  harmless touch src/today.log
}

test_every_paired_run_is_watched() {
  uses 'add_library(work work.c)' "execute_process(COMMAND touch \"$PWD/src/stamp\")"
  commit src
  echo >>src/work.c
  configure
  build
  if (against main 0) >noticed.log; then fail "not noticed"; fi
  grep -q "^> .*/src/stamp" noticed.log
}

test_it_writes_to_copies() {
  destructive
  against main 0
  holds build/myelin-results/tool.comparison.json '.cases[0].pairs > 0'
}

test_it_writes_to_copies_where_it_cannot_be_traced() {
  needs strace
  destructive
  # A process can have only one tracer.
  MYELIN_AGAINST=main expect 0 strace -f -o /dev/null -e trace=none ctest --test-dir build -L bench --no-tests=error
  report
  says "could not be traced"
}

test_a_library_that_the_build_puts_in_the_checkout_is_each_sides_own() {
  project C 'find_package(Myelin REQUIRED)' 'set(made ${CMAKE_SOURCE_DIR}/.deps/work.o)' \
    'file(MAKE_DIRECTORY ${CMAKE_SOURCE_DIR}/.deps)' \
    'execute_process(COMMAND ${CMAKE_C_COMPILER} -O2 -c ${CMAKE_SOURCE_DIR}/work.c -o ${made})' \
    'myelin_add_benchmark(speed SOURCES bench.c LIBRARIES ${made})'
  echo .deps >src/.gitignore
  commit src
  set_work 50000
  configure
  build
  cp src/.deps/work.o before
  MYELIN_BENCH_ENFORCE_BUDGET=1 against main 8
  says "hash: slower by"
  cmp before src/.deps/work.o
}

test_a_kept_base_follows_the_files_that_it_was_given() {
  uses 'add_library(work work.c)'
  printf '%s\n' steps.h times.txt >src/.gitignore
  cat >src/work.c <<'END'
#include "chain.h"
#include "steps.h"
#include <stdio.h>
#include <stdlib.h>
uint64_t work(uint64_t value)
{
    static int times;
    if (!times && fscanf(fopen(getenv("TIMES"), "r"), "%d", &times) != 1)
        abort();
    return chain(value, STEPS * times);
}
END
  commit src
  echo >>src/work.c
  export TIMES=$PWD/src/times.txt MYELIN_BENCH_ENFORCE_BUDGET=1
  local sizes
  for sizes in "2000 1" "2000 5" "10000 5"; do
    echo "#define STEPS ${sizes% *}" >src/steps.h
    echo "${sizes#* }" >src/times.txt
    configure
    build
    against main 0
  done
}

run_tests "$@"
