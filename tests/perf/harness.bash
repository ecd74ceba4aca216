# shellcheck shell=bash
# The harness beside Google Benchmark, both at their defaults: medians of 11 alternating runs.
for _ in {1..11}; do
  for name in empty steady; do
    seconds "$MYELIN" run --filter $name --json -- "$PROGRAMS/loops_myelin" >>$name.ours.wall
    jq '.cases[0].median_us * 1000' output >>$name.ours
    seconds "$PROGRAMS/loops_google" --benchmark_filter=$name --benchmark_format=json >>$name.peer.wall
    jq '.benchmarks[0].real_time' output >>$name.peer
  done
done
heading myelin "Google Benchmark"
row "Empty loop, per iteration" "$(median <empty.ours)" "$(median <empty.peer)" ns "within 10% or 0.3 ns"
row "Default run of a 20 us case" "$(median <steady.ours.wall)" "$(median <steady.peer.wall)" s "at most 0.1"
row "That case's time" "$(median <steady.ours | awk '{ print $1 / 1000 }')" \
  "$(median <steady.peer | awk '{ print $1 / 1000 }')" us "0.97 to 1.03"
