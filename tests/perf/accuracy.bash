# shellcheck shell=bash
# How often each method is right about a known slowdown, quiet and beside a process that thrashes
# the caches. The two sides of a trial are separate builds with different layouts. SCALE multiplies
# the number of trials, in percent.
shifts=(1 81 1057 4273)

# Each method prints fail, pass or noisy. Arguments: WORKLOAD OLD NEW BUDGET LIMIT.
verdict() { awk -F'"' '$2 == "class" { print $4 }'; }

paired() {
  "$MYELIN" run --json --filter "$1" --budget-relative "$4%" --time-limit "$5s" \
    --against "$PROGRAMS/accuracy-$build-$2" -- "$PROGRAMS/accuracy-$build-$3" | verdict
}

relaunched() {
  "$MYELIN" run --json --harness google --filter "$1" --budget-relative "$4%" --time-limit "$5s" \
    --against "$PROGRAMS/accuracy-google-$2" -- "$PROGRAMS/accuracy-google-$3" | verdict
}

stored() {
  "$MYELIN" run --filter "$1" -o old -- "$PROGRAMS/accuracy-myelin-$2" >/dev/null
  "$MYELIN" run --json --filter "$1" --budget-relative "$4%" --budget-abs-us 0 \
    --baseline old.manifest.json -- "$PROGRAMS/accuracy-myelin-$3" | verdict
}

# Ten short repetitions a side, and the two-sided U test at 5% that its compare.py applies.
google() {
  local side
  for side in "$2" "$3"; do
    "$PROGRAMS/accuracy-google-$side" --benchmark_filter="$1" --benchmark_repetitions=10 \
      --benchmark_min_time=0.01 --benchmark_format=csv 2>/dev/null | awk -F, -v name="\"$1\"" '$1 == name { print $3 }'
  done | awk '{ time[NR] = $1 } END {
    if (NR != 20) exit 1
    for (i = 1; i <= 10; i++) for (j = 11; j <= 20; j++) u += (time[j] > time[i]) + (time[j] == time[i]) / 2
    print (u - 50.5) / sqrt(175) < 1.96 ? "pass" : "fail" }'
}

# trials METHOD[:BUILD] WORKLOAD EXTRA BUDGET LIMIT COUNT
trials() {
  local method=${1%:*} build=myelin count=$((($6 * ${SCALE:-100} + 99) / 100)) trial old new
  [[ $1 != *:* ]] || build=${1#*:}
  for ((trial = 0; trial < count; trial++)); do
    old=$((trial % 4)) new=$(((old + 1 + trial / 4 % 3) % 4))
    seconds "$method" "$2" "0-${shifts[old]}" "$3-${shifts[new]}" "$4" "$5" >&3
    cat output
  done >verdicts 3>durations
  printf '| %s | %s | +%s%% | %s%% | %s | %s | %s | %s | %s | %.2f s |\n' "$1" "$2" "$3" "$4" "$machine" $count \
    "$(grep -c fail verdicts)" "$(grep -c noisy verdicts)" "$(grep -c pass verdicts)" "$(median <durations)"
}

printf '\n| Method | Workload | Work | Budget | Machine | Trials | fail | undecided | pass | Median time |\n'
printf '|---|---|--:|--:|---|--:|--:|--:|--:|--:|\n'
for machine in ${MACHINES:-quiet noisy}; do
  [[ $machine == quiet ]] || { "$PROGRAMS/noise" 7200 & }
  while read -r -a row; do
    # shellcheck disable=SC2053
    [[ ${row[*]} != ${ROWS:-*} ]] || trials "${row[@]}" </dev/null
  done <<'END'
paired integer 0 2 3 500
paired branchy 0 2 3 450
paired memory 0 2 3 24
paired rmsnorm 0 2 3 36
paired:unaligned rmsnorm 0 2 3 12
paired integer 4 2 3 100
paired branchy 4 2 3 100
paired integer 2 1 3 200
paired memory 15 5 10 40
paired memory 10 5 10 12
relaunched branchy 0 5 2.8 100
relaunched branchy 10 5 2.8 40
stored integer 0 2 3 12
stored branchy 0 2 3 12
stored branchy 4 2 3 12
google integer 0 0 0 24
google branchy 0 0 0 24
google branchy 4 0 0 24
END
  [[ $machine == quiet ]] || kill $!
done
