# shellcheck shell=bash
# TRIALS bisections of 64 commits, beside five busy processes. Each commit moves the library's code,
# and one, drawn at random, makes it call zlib 5% more often.
# shellcheck source=../history.bash
source "$SOURCE/tests/history.bash"

mkdir src
cat >src/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(demo C)
find_package(Myelin REQUIRED)
add_library(work work.c)
myelin_add_benchmark(speed SOURCES speed.c LIBRARIES work libz.a)
END
cat >src/speed.c <<'END'
#include <myelin.h>
unsigned long work(const unsigned char *bytes);
MYELIN_BENCHMARK(checksum, b)
{
    static unsigned char bytes[2048];
    for (unsigned long sum; myelin_next(b); myelin_keep(&sum))
        sum = work(bytes);
}
END

start_load
for ((trial = 0; trial < ${TRIALS:-20}; trial++)); do
  rm -rf src/.git build
  git init -q -b main src
  guilty=$((1 + RANDOM % 63))
  for i in {0..63}; do
    echo "#include <zlib.h>
      void unrelated(void) { __asm__(\".fill $((RANDOM % 4000))\"); }
      unsigned long work(const unsigned char *bytes) {
        unsigned long sum = $i; for (int i = 0; i < $((i < guilty ? 20 : 21)); i++) sum = crc32(sum, bytes, 2048); return sum; }" >src/work.c
    git -C src add -A && git -C src commit -qm "$i"
  done
  cmake -S src -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DMyelin_DIR="$SOURCE/build/perf" >/dev/null
  cmake --build build >/dev/null
  took=$(seconds "$MYELIN" bisect HEAD~63..HEAD --build build --json)
  right=$(jq "[.culprits[].commit] == [\"$(git -C src rev-parse HEAD~$((63 - guilty)))\"]" output)
  echo "$right $(find build/myelin-base -name build.log | wc -l) $took"
done >trials
stop_load
printf '\n| Trials | Right | Most builds | Median seconds |\n|--:|--:|--:|--:|\n'
echo "| $(wc -l <trials) | $(grep -c ^true trials) | $(cut -d' ' -f2 trials | sort -n | tail -1) | $(cut -d' ' -f3 trials | median) |"
