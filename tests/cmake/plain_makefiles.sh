#!/usr/bin/env bash
# A custom command is known for one whatever its Makefile prints.
source "$(dirname "$0")/consumer.bash"
export MYELIN_BENCH_ENFORCE_BUDGET=1

# The command leaves its output alone when the text is the same, so that stays older than its input.
# an_output_may_be_left_alone COMMENT OPTION...
an_output_may_be_left_alone() {
  # shellcheck disable=SC2016
  uses 'add_custom_command(OUTPUT made.c COMMAND ${CMAKE_COMMAND} -E copy_if_different' \
    '  ${CMAKE_SOURCE_DIR}/work.c made.c DEPENDS work.c notes.txt VERBATIM' "  COMMENT \"$1\")" \
    'add_library(work made.c)' 'target_include_directories(work PRIVATE .)'
  (cd src && contract 'cases: {hash: {ceiling: 1s}}')
  echo one >src/notes.txt
  configure -G 'Unix Makefiles' "${@:2}"
  build
  bench 0
  echo two >src/notes.txt
  bench 8
  says stale_build notes.txt
  build
  bench 0
}

test_without_colour() {
  an_output_may_be_left_alone Copying -DCMAKE_COLOR_MAKEFILE=OFF
}

test_without_a_comment() {
  an_output_may_be_left_alone ''
}

run_tests "$@"
