# shellcheck shell=bash
# The harness beside Google Benchmark, both at their defaults: medians of alternating runs. The empty
# loop's speed halves whenever the core's other thread is busy, so its runs are short and many.

# alternate CASE RUNS [GOOGLE'S OPTION]
alternate() {
  local run
  for ((run = 0; run < $2; run++)); do
    seconds "$MYELIN" run --filter "$1" --json -- "$PROGRAMS/loops_myelin" >>"$1.ours.wall"
    jq '.cases[0].median_us * 1000' output >>"$1.ours"
    seconds "$PROGRAMS/loops_google" --benchmark_filter="$1" --benchmark_format=json "${@:3}" >>"$1.peer.wall"
    jq '.benchmarks[0].real_time' output >>"$1.peer"
  done
}
alternate empty 101 --benchmark_min_time=0.02
alternate steady 15
heading myelin "Google Benchmark"
row "Empty loop, per iteration" "$(median <empty.ours)" "$(median <empty.peer)" ns "within 10% or 0.3 ns"
row "Default run of a 20 us case" "$(median <steady.ours.wall)" "$(median <steady.peer.wall)" s "at most 0.1"
row "That case's time" "$(median <steady.ours | awk '{ print $1 / 1000 }')" \
  "$(median <steady.peer | awk '{ print $1 / 1000 }')" us "0.97 to 1.03"
