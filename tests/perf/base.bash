# shellcheck shell=bash
# What a base costs beside the project's own configuration and build, with no compiler cache, and how
# long `myelin diff` takes. The projects are myelin's own library (C) and GoogleTest (C++).
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid

# Of the command and all its children.
cpu_seconds() {
  command time -o cpu -f '%U %S' "$@" >output 2>&1 || { cat output >&2 && return 1; }
  awk '{ print $1 + $2 }' cpu
}

# costs PROJECT EDITED MOVED: the change touches the second, and main then moves by an edit of the third.
costs() {
  local own first moved paired=(env MYELIN_AGAINST=main MYELIN_STRICT=1 ctest --test-dir "$1/build" -L bench --no-tests=error)
  echo /build/ >"$1/.gitignore"
  git -C "$1" init -q -b main && git -C "$1" add -A && git -C "$1" commit -qm base
  echo 'int edited_by_the_change = 1;' >>"$1/$2"
  # shellcheck disable=SC2016
  own=$(cpu_seconds sh -c 'cmake -S "$0" -B "$0/build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DMyelin_DIR="$1" && cmake --build "$0/build"' \
    "$1" "$SOURCE/build/perf")
  first=$(cpu_seconds "${paired[@]}")
  echo 'int edited_on_main = 1;' >>"$1/$3"
  git -C "$1" commit -qm moved "$3"
  cmake --build "$1/build" >output
  moved=$(cpu_seconds "${paired[@]}")
  row "$1: first paired run, CPU time" "$first" "$own" s "at most 0.25"
  row "$1: after main has moved" "$moved" "$own" s "at most 0.1"
}

# diff_time PROJECT CASE
diff_time() {
  for _ in 1 2 3 4 5; do seconds "$MYELIN" diff --build "$1/build" --filter "$2"; done | median >took
  printf '| %s: %s, wall time | %.2f s | | | at most 2 s |\n' "$1" 'myelin diff on one case' "$(<took)"
}

heading "With myelin" "The project's build"

mkdir myelin
cp -r "$SOURCE/src" myelin
cat >myelin/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(library C)
find_package(Myelin REQUIRED)
file(GLOB sources src/util/*.c src/contract/*.c src/judge/*.c src/results/*.c src/report/*.c src/history/*.c src/project/*.c src/plan/*.c)
add_library(library ${sources})
target_include_directories(library PUBLIC src src/harness/include /usr/include/cjson)
target_compile_definitions(library PUBLIC _GNU_SOURCE MYELIN_VERSION="0" MYELIN_HARNESSES=)
myelin_add_benchmark(speed SOURCES speed.c LIBRARIES library)
END
cat >myelin/speed.c <<'END'
#include "util/text.h"
#include <myelin.h>
MYELIN_BENCHMARK(split, b)
{
    while (myelin_next(b)) {
        pool *memory = pool_new();
        for (int i = 0; i < 100; i++)
            text_split(memory, "some words to be split at their spaces", " ");
        pool_free(memory);
    }
}
END
costs myelin src/util/text.c src/util/names.c
diff_time myelin split

cp -r /usr/src/googletest .
cat >>googletest/CMakeLists.txt <<'END'
find_package(Myelin REQUIRED)
myelin_add_benchmark(speed SOURCES speed.cc LIBRARIES gmock)
END
# Its own build has all the sources of a library in one file.
sed -i 's|src/gtest-all.cc|src/gtest.cc src/gtest-assertion-result.cc src/gtest-death-test.cc src/gtest-filepath.cc src/gtest-matchers.cc src/gtest-port.cc src/gtest-printers.cc src/gtest-test-part.cc src/gtest-typed-test.cc|' \
  googletest/googletest/CMakeLists.txt
sed -i 's|src/gmock-all.cc|src/gmock.cc src/gmock-cardinalities.cc src/gmock-internal-utils.cc src/gmock-matchers.cc src/gmock-spec-builders.cc|' \
  googletest/googlemock/CMakeLists.txt
cat >googletest/speed.cc <<'END'
#include <gmock/gmock.h>
#include <myelin.h>
MYELIN_BENCHMARK(print, b)
{
    std::vector<std::string> words(30, "a word to print");
    while (myelin_next(b)) {
        std::string text = testing::PrintToString(words);
        myelin_keep(text.data());
    }
}
END
costs googletest googletest/src/gtest-printers.cc googletest/src/gtest-filepath.cc
diff_time googletest print
