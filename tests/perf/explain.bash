# shellcheck shell=bash
# How often the guilty function comes first, on real code, quiet and beside five busy processes. It
# takes about a fifth of the base's time. ROUNDS is the number of trials of each workload, ROWS a
# glob of the rows to run, and MACHINES may be "quiet" or "loaded".
real=$PROGRAMS/real
mapfile -t workloads < <("$MYELIN" run --list -- "$real/real-myelin-20-0")

# guilty NAME STEPS INPUT_STEPS
guilty() {
  perl -0777 -pe "s/\\xde\\xc0\\x17\\x5a/pack('l', $2)/ge" "$real/real-guilty" >"$1"
  perl -e "print pack('l', $3)" >"$1.input"
  chmod +x "$1"
}

# The steps that add a hundredth to each workload, in hundredths.
declare -A unit
guilty old 0 0
guilty new 2000 0
while read -r workload delta; do
  unit[$workload]=$(awk "BEGIN { print int(2000 / $delta) }")
done < <("$MYELIN" run --json --explain never --precision 2% --time-limit 1s --against ./old -- ./new |
  jq -r '.cases[] | "\(.name) \(.relative_delta)"')
steps() { echo $((unit[$workload] * $1 / 10000)); }

printf 'version: 1\nrun: {layouts: off, time_limit: 3s}\n' >c.yaml

# explained OLD NEW: prints the change, the samples and the first function.
explained() {
  "$MYELIN" run --json --contract c.yaml --explain always --budget-relative 2% --filter "$workload" --against "$1" -- "$2" |
    jq -r '.cases[0] | "\(.relative_delta) \(.explanation.samples) \(.explanation.functions[0].name // "nothing")"'
}

edited() {
  guilty old "$(steps 2500)" 0
  guilty new "$(steps $((2500 + 125 * $1)))" 0
  explained ./old ./new
}

input() {
  guilty old 0 "$(steps 2500)"
  guilty new 0 "$(steps $((2500 + 125 * $1)))"
  explained ./old ./new
}

called_more() { explained "$real/real-myelin-20-$((round % 6))" "$real/real-myelin-$((20 + $1 / 5))-$(((round + 1) % 6))"; }

copies() {
  cp "$real/real-myelin-20-0" copy
  explained "$real/real-myelin-20-0" ./copy
}

printf '\n| Row | Machine | Runs | Median change | Right | Nothing named | Wrong | Median samples |\n|---|---|--:|--:|--:|--:|--:|--:|\n'
for machine in ${MACHINES:-quiet loaded}; do
  [[ $machine != loaded ]] || start_load
  while read -r name percent right; do
    # shellcheck disable=SC2053
    [[ ${name}_$percent == ${ROWS:-*} ]] || continue
    for ((round = 0; round < ${ROUNDS:-4}; round++)); do
      for workload in "${workloads[@]}"; do "$name" "$percent"; done
    done >found </dev/null
    awk -v row="$name $percent% | $machine" -v right="$right" -v change="$(cut -d' ' -f1 found | median)" \
      -v samples="$(cut -d' ' -f2 found | median)" '{ count[$3 ~ right ? "right" : $3 == "nothing" ? $3 : "wrong"]++ } END {
      printf "| %s | %d | %+.1f%% | %d | %d | %d | %d |\n", row, NR, 100 * change, count["right"], count["nothing"], count["wrong"], samples }' found
  done <<'END'
edited 10 ^__wrap_
edited 5 ^__wrap_
called_more 10 ^MYELIN_BENCHMARK
called_more 5 ^MYELIN_BENCHMARK
input 10 ^__wrap_
input 5 ^__wrap_
copies 0 ^nothing$
END
  stop_load
done

# What explaining adds to a run, with one failed case and with all of them.
heading "With explanations" Without
for filter in sqlite_prepare '*'; do
  for choice in failed never; do
    seconds "$MYELIN" run --contract c.yaml --explain $choice --budget-relative 2% --filter "$filter" \
      --against "$real/real-myelin-20-0" -- "$real/real-myelin-26-1" >$choice.time
  done
  row "A red run of $filter" "$(<failed.time)" "$(<never.time)" s "3 s more for a case, 15 s for all"
done
