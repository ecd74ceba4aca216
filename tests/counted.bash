# shellcheck shell=bash
# For the tests of metrics: programs whose counts are known, built with no sanitizer.
# shellcheck disable=SC2034
comparison=benchmark_results.comparison.json

# counted NAME [FLAG...]: builds programs/counted.c, or $FROM.
counted() {
  "${WITH:-cc}" -O2 -DSCRIPTED_CLOCK -D_GNU_SOURCE -I"$SOURCE/src/harness/include" "${FROM:-$SOURCE/tests/programs/counted.c}" \
    "${@:2}" "$PROGRAMS/libplain_harness.a" -pthread -o "$1"
}

# run CODE PROGRAM CASES [OPTION...]: enforced if there is something to enforce, and with a time
# budget that nothing misses. CASES are globs with commas between them.
run() {
  local filters=() globs glob
  IFS=, read -ra globs <<<"$3"
  for glob in "${globs[@]}"; do filters+=(--filter "$glob"); done
  expect "$1" myelin run -n 8 --contract c.yaml --name b "${filters[@]}" --budget-relative 100000% \
    --noisy-dispersion 100000% "${@:4}" -- "./$2"
}

# values FILTER: the jq filter is true of an object that maps "case metric" to its current value.
values() { holds "$comparison" "(.metrics | map({\"\(.case) \(.metric)\": .current}) | add) | $1"; }

# row METRIC FILTER: it is true of the metric's first row.
row() { holds "$comparison" "first(.metrics[] | select(.metric == \"$1\")) | $2"; }
