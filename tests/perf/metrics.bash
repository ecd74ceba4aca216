# shellcheck shell=bash
# The metrics beside time: their accuracy on real libraries, their cost, and how often their verdicts
# are right beside five busy processes. PARTS chooses among the functions below.
real=$PROGRAMS/real/real-myelin-20-0
mapfile -t workloads < <("$MYELIN" run --list -- "$real")
includes=(-D_GNU_SOURCE -I"$SOURCE/src/harness/include")

# measure METRICS OPTION...: prints a line of values for each case.
measure() {
  echo "{version: 1, metrics: {$1}}" >c.yaml
  "$MYELIN" run --json -n 8 --contract c.yaml "${@:2}" | jq -r '.metrics | group_by(.case)[] | map(.current) | @tsv'
}

loaded() {
  start_load
  "$@"
  stop_load
}

# Memcheck counts a whole process, so it gets the work with no harness, for 16 and for 32 iterations.
heap() {
  local name turns
  printf '\n| Case | Calls | Memcheck | Bytes | Memcheck |\n|---|--:|--:|--:|--:|\n'
  for name in "${workloads[@]}"; do
    for turns in 16 32; do
      valgrind --undef-value-errors=no "$PROGRAMS/real/real-plain-20-0" "$name" $turns 2>&1 | tr -d , |
        awk '/total heap usage/ { printf "%s %s ", $5, $9 }'
    done >peer
    measure 'allocations: {relative: 0%}, allocated_bytes: {relative: 0%}' --filter "$name" -- "$real" >>peer
    awk -v name="$name" '{ printf "| %s | %.10g | %.10g | %.10g | %.10g |\n", name, $5, ($3 - $1) / 16, $6, ($4 - $2) / 16 }' peer
  done
}

instructions() {
  local try
  count() { measure 'instructions: {relative: 0%}' -- "$real" >"count-$1"; }
  for try in 1 2; do
    count quiet$try
    loaded count loaded$try
  done
  printf '\n| Case | Instructions | Range over two quiet and two loaded runs |\n|---|--:|--:|\n'
  paste <(printf '%s\n' "${workloads[@]}" | sort) count-* | awk '{ low = high = $2
    for (i = 3; i <= NF; i++) { if ($i < low) low = $i; if ($i > high) high = $i }
    printf "| %s | %.0f | %.4f%% |\n", $1, low, 100 * (high / low - 1) }'
}

cost() {
  local try size
  cc -O2 "${includes[@]}" "$SOURCE/tests/programs/counted.c" "$SOURCE"/build/perf/src/libmyelin_{bench,harness}.a -o counted
  echo '{version: 1}' >plain.yaml
  echo '{version: 1, metrics: {allocations: {relative: 0%}, peak_memory: {relative: 5%}}}' >both.yaml
  for ((try = 0; try < 41; try++)); do
    seconds "$MYELIN" run --filter steps --contract plain.yaml -- ./counted >&3
    seconds "$MYELIN" run --filter steps --contract both.yaml -- ./counted
  done >ours 3>peer
  heading myelin Peer
  row "A fast case with allocations and peak_memory, beside none" "$(median <ours)" "$(median <peer)" s "at most 0.02 s more"
  # The peer walks the page tables while the buffer is there.
  cat >peak.c <<'END'
#include <myelin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
MYELIN_BENCHMARK(peak, b) {
  char *block = memset(malloc(SIZE), 1, SIZE), text[4096] = {0};
  FILE *in = fopen("/proc/self/smaps_rollup", "r"), *out = fopen("truth", "w");
  if (fread(text, 1, sizeof text - 1, in)) fprintf(out, "%ld\n", atol(strstr(text, "Rss:") + 4));
  fclose(out), myelin_keep(block), free(block);
  while (myelin_next(b)) continue;
}
END
  for size in 1 16 256; do
    cc -O2 "${includes[@]}" -DSIZE="($size << 20)" peak.c "$SOURCE"/build/perf/src/libmyelin_{bench,harness}.a -o peak
    measure 'peak_memory: {relative: 5%}' -- ./peak >ours
    row "peak_memory with $size MiB, beside smaps" "$(awk '{ print $1 / 1024 }' ours)" "$(<truth)" KiB "within 2% or 256 KiB"
  done
}

# A project with a benchmark for each metric. One commit makes all five worse, and one does nothing.
verdicts() {
  local git=(git -C project -c user.name=perf -c user.email=perf@example.invalid) change try
  cp -r "$SOURCE/tests/perf/metrics" project
  "${git[@]}" init -q
  "${git[@]}" add .
  "${git[@]}" commit -qm base
  "${git[@]}" tag base
  cmake -S project -B build -DCMAKE_BUILD_TYPE=Release -DMyelin_DIR="$SOURCE/build/perf" >/dev/null
  printf '\n| Change | Metric | Class | Outcome | Runs |\n|---|---|---|---|--:|\n'
  for change in WORSE UNRELATED; do
    "${git[@]}" checkout -q base
    sed -i "s/define $change 0/define $change 1/" project/work.c
    "${git[@]}" commit -qam $change
    cmake --build build >/dev/null
    for ((try = 0; try < 20; try++)); do
      MYELIN_AGAINST=base MYELIN_STRICT=1 ctest --test-dir build -L bench >output 2>&1 || true
      jq -r '"\(.metrics[0].metric) | \(.metrics[0].class) | \(.outcome)"' build/myelin-results/[a-z]*.comparison.json
    done | sort | uniq -c | sed -E "s/ *([0-9]+) (.*)/| ${change,,} | \\2 | \\1 |/"
  done
}

for part in ${PARTS:-heap instructions cost verdicts}; do
  if [[ $part == verdicts ]]; then loaded verdicts; else "$part"; fi
done
