#!/usr/bin/env bash
# The default absolute budget must not hide a case that goes from 100 ns to 1,900 ns. The programs
# are stand-ins that write each harness's format, with the time in $NS. RELEASED may name an older
# myelin to store the baselines with.
source "$(dirname "$0")/../lib.sh"

program() { { echo '#!/usr/bin/env bash' && cat; } >program && chmod +x program; }

# judged CODE OPTION...: the program, at 1,900 ns, against the baseline.
judged() {
  NS=1900 expect "$1" myelin run -n 8 --baseline base.manifest.json --enforce-budget -o new "${@:2}" -- ./program
}

fails_unless_the_user_allows_it() {
  NS=100 expect 0 "${RELEASED:-$MYELIN}" run -n 8 -o base "$@" -- ./program
  judged 1 "$@"
  says "the median rose from 100 ns to 1.9 us"
  never_says "hides a doubling"
  judged 0 "$@" --budget-abs-us 2
  says "hides a doubling"
  # Releases 0.1 and 0.2 stored no batch for another harness.
  edit base.manifest.json '.cases[].batch_iterations = null'
  judged 1 "$@"
  edit new.manifest.json '.cases[].batch_iterations = null'
  expect 1 myelin compare base.manifest.json new.manifest.json --enforce-budget
}

test_google_benchmark() {
  program <<'END'
[[ $* != *list_tests* ]] || { [[ $* == *'^$'* ]] || echo short; exit; }
for word; do [[ $word != --benchmark_out=* ]] || out=${word#*=}; done
jq -n --argjson ns "$NS" '{context: {}, benchmarks: [range(8) | {name: "short", run_type: "iteration",
  iterations: (1900000 / $ns), real_time: $ns, cpu_time: $ns, time_unit: "ns"}]}' >"${out:-${*: -1}}"
END
  fails_unless_the_user_allows_it --harness google
  NS=100 ./program old.json
  NS=1900 ./program new.json
  expect 1 myelin compare old.json new.json --enforce-budget
  says "10% and 2 ns"
}

test_catch2() {
  program <<'END'
echo "<Catch><TestCase name=\"a\"><BenchmarkResults name=\"short\" samples=\"10\" iterations=\"$((38000 / NS))\">
<mean value=\"$NS\"/></BenchmarkResults><OverallResult success=\"true\"/></TestCase></Catch>" >"${*: -1}"
END
  fails_unless_the_user_allows_it --harness catch2
}

test_printed_times() {
  program <<'END'
echo "short: $NS ns"
END
  contract "read: {pattern: '^(.+): ([0-9.]+) ns', unit: ns}"
  fails_unless_the_user_allows_it --harness text --contract c.yaml
}

# nvbench_file NAME NANOSECONDS
nvbench_file() {
  FAKE_NVBENCH='copy:1 on_host' "$SOURCE/tests/fakes/nvbench" --devices 0 --target-samples 8 --jsonbin "$1" >log
  python3 -c "import struct, sys; sys.stdout.buffer.write(struct.pack('<f', $2e-9) * 8)" >"$1-bin/0.bin"
}

test_nvbench_is_allowed_one_tick_of_its_clock() {
  nvbench_file old.json 100
  nvbench_file new.json 1900
  expect 0 "${RELEASED:-$MYELIN}" accept old.json --to base.json
  local base
  for base in old.json base.json; do
    expect 1 myelin compare $base new.json --enforce-budget --json
    holds "$OUTPUT" '[.cases[].class] == ["fail", "fail"]'
  done
  nvbench_file old.json 4096
  nvbench_file new.json 5120
  expect 0 myelin compare old.json new.json --enforce-budget
}

test_single_calls_keep_the_whole_budget() {
  jq -n '{results: [{command: "a", times: [range(8) | 100e-9]}]}' >old.json
  jq '.results[0].times[] = 1900e-9' old.json >new.json
  expect 0 myelin compare old.json new.json --enforce-budget
  says "hides a doubling"
}

run_tests "$@"
