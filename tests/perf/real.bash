# shellcheck shell=bash
# How often a verdict is right on real code, quiet and beside five busy processes. The two sides of
# a trial are always different programs. SCALE multiplies the number of trials, in percent; ROWS is
# a glob of the rows to run, and MACHINES may be "quiet" or "loaded".
real=$PROGRAMS/real
mapfile -t workloads < <("$MYELIN" run --list -- "$real/real-myelin-20-0")
sizes='cases: {"*": {dims: {size: [1, 2, 3, 4, 5, 6, 7]}}}'
printf '%s\n' 'version: 1' "$sizes" >watched.yaml

# terms FILE [LINE...]: every case counts as touched, or an unrelated edit would test no statistics.
terms() { printf '%s\n' 'version: 1' 'run: {impact: off}' "${@:2}" >"$1"; }
terms plain.yaml
terms suite.yaml "$sizes"
terms text.yaml "read: {pattern: '^(.+): ([0-9.]+) us', unit: us}"

# A doubt turns a strict run red too, so it is counted apart from the undecided cases.
classes() { jq -r '.strict as $strict | [.doubts[].subject] as $doubted | .benchmark as $name | .cases[] |
  if $strict and .class != "fail" and ("\($name)/\(.name)" | IN($doubted[])) then "doubt" else .class end'; }

# paired PROGRAM OLD NEW EDITS BUDGET [OPTION...]: the sides have two of the first EDITS edits.
paired() {
  local old=$((trial % $4))
  local new=$(((old + 1 + trial * 7 / $4 % ($4 - 1)) % $4))
  local harness=$1
  [[ $1 != tails && $1 != team ]] || harness=myelin
  "$MYELIN" run --json --harness "$harness" --budget-relative "$5%" --contract "${contract:-plain}.yaml" "${@:6}" \
    --against "$real/real-$1-$2-$old" -- "$real/real-$1-$3-$new" 2>/dev/null | classes || true
}

neutral() { paired myelin 20 20 16 2; }
slower() { paired myelin 20 21 6 2 --filter "${workloads[trial % ${#workloads[@]}]}"; }
suite() { contract=suite paired myelin 20 20 16 5; }
google_neutral() { paired google 20 20 6 5; }
google_slower() { paired google 20 22 6 5; }
team_neutral() { paired team 20 20 6 10 --strict; }
team_slower() { paired team 20 26 6 10 --strict; }
tails_neutral() { paired tails 20 20 6 10 --strict; }
tails_slower() { paired tails 20 26 6 10 --strict; }
text_neutral() { contract=text paired text 20 20 6 10 --strict; }
text_slower() { contract=text paired text 20 26 6 10 --strict; }
google_hurried() { paired google 20 20 6 5 --time-limit 5s --filter '*/4'; }
twice_2() { paired myelin 25 26 6 2; }
twice_5() { paired myelin 20 22 6 5; }

# These edits leave the order of the libraries alone.
untouched() {
  "$MYELIN" run --json --budget-relative 5% --contract watched.yaml --against "$real/real-myelin-20-$((trial % 7 * 2))" \
    -- "$real/real-myelin-20-$((trial % 7 * 2 + 2))" | classes
}

# One iteration of the same 98 cases on each side. It gives counts, and no verdicts.
callgrind() {
  for _ in old new; do valgrind --quiet --tool=callgrind --callgrind-out-file=/dev/null "$real/real-plain-20-0"; done
}

# Google Benchmark by itself: ten repetitions of 10 ms a side, and the two-sided U test at 5% that
# its compare.py applies. A case fails if that finds it slower, and its mean is over the budget too.
u_test() {
  local program
  for program in "20-$((trial % 6))" "$1-$(((trial + 1) % 6))"; do
    "$real/real-google-$program" --benchmark_repetitions=10 --benchmark_min_time=0.01 --benchmark_format=json |
      jq -r '.benchmarks[] | select(.run_type == "iteration") | "\(.name) \(.real_time)"'
  done | awk '{ time[$1, ++count[$1]] = $2 } END {
    for (name in count) {
      u = old = new = 0
      for (i = 1; i <= 10; i++) {
        old += time[name, i]; new += time[name, i + 10]
        for (j = 11; j <= 20; j++) u += time[name, j] > time[name, i]
      }
      print (u - 50.5) / sqrt(175) < 1.96 || new <= 1.05 * old ? "pass" : "fail" } }'
}
peer_neutral() { u_test 20; }
peer_slower() { u_test 22; }

moved() {
  local shifts=(16 32 48 64)
  "$MYELIN" run --json --budget-relative 2% --contract plain.yaml --against "$real/moved-${shifts[trial % 4]}" \
    -- "$real/moved-${shifts[(trial + 2) % 4]}" | classes
}

# The manual's project, with a fresh baseline for every tenth run.
stored() {
  if [[ ! -d demo ]]; then
    mkdir demo
    # shellcheck disable=SC2016
    awk '/^`(CMakeLists.txt|bench.c|count.c)` / { file = "demo/" substr($1, 2, length($1) - 2) }
      /^```/ && file { if (inside) { close(file); file = "" } inside = !inside; next } inside { print >file }' "$SOURCE/docs/optimising.md"
    git -C demo init -q
    git -C demo add .
    git -C demo -c user.name=perf -c user.email=perf@example.invalid commit -qm demo
    cmake -S demo -B demo/build -DCMAKE_BUILD_TYPE=Release -DMyelin_DIR="$SOURCE/build/perf"
    cmake --build demo/build
  fi >/dev/null
  if ((trial % 10 == 0)); then
    rm -rf demo/myelin-baselines
    ctest --test-dir demo/build -L bench
    cmake --build demo/build --target myelin-accept
  fi >/dev/null
  ctest --test-dir demo/build -L bench >/dev/null
  classes <demo/build/myelin-results/speed.comparison.json
}

# trials FUNCTION COUNT
trials() {
  local count=$((($2 * ${SCALE:-100} + 99) / 100)) trial
  for ((trial = 0; trial < count; trial++)); do
    seconds "$1" >&3
    cat output
  done >verdicts 3>durations
  printf '| %s | %s | %s | %s | %s | %s | %s | %s | %.1f s |\n' "$1" "$machine" $count "$(wc -l <verdicts)" \
    "$(grep -c fail verdicts)" "$(grep -c doubt verdicts)" "$(grep -c noisy verdicts)" "$(grep -c pass verdicts)" \
    "$(median <durations)"
}

printf '\n| Row | Machine | Runs | Cases | fail | doubt | undecided | pass | Median run |\n|---|---|--:|--:|--:|--:|--:|--:|--:|\n'
for machine in ${MACHINES:-quiet loaded}; do
  [[ $machine != loaded ]] || start_load
  while read -r name count; do
    # shellcheck disable=SC2053
    [[ $name != ${ROWS:-*} ]] || trials "$name" "$count" </dev/null
  done <<'END'
neutral 72
moved 100
slower 112
suite 3
untouched 7
callgrind 3
google_hurried 3
google_neutral 2
google_slower 2
peer_neutral 2
peer_slower 2
stored 50
twice_2 15
twice_5 15
team_neutral 100
team_slower 10
tails_neutral 100
tails_slower 10
text_neutral 40
text_slower 4
END
  stop_load
done
