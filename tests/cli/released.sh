#!/usr/bin/env bash
# The runner still takes the options, the protocol and the files in tests/released.
source "$(dirname "$0")/../lib.sh"
released=$SOURCE/tests/released
files=$released/0.1/files

test_every_option_is_still_there() {
  local command options option
  cat "$released"/*/options.txt >all
  while read -r command options; do
    # shellcheck disable=SC2086
    expect 0 myelin ${command/+/ } --help
    for option in $options; do grep -qE -- " ${option}[ ,]" "$OUTPUT" || fail "$command lost $option"; done
  done <all
}

test_the_protocol_and_the_provenance_file_of_0_1() {
  cp "$released/0.1/speaks-protocol" program
  cp "$files/speed.myelin.json" program.myelin.json
  contract 'cases: {frozen: {dims: {n: 7}}}'
  expect 0 myelin run -n 8 --contract c.yaml --json -- ./program
  holds "$OUTPUT" '.cases[0] | .name == "frozen/n=7" and .median_us == 5 and .input_dimensions.n == 7 and .seed == 42
    and .parameters == {mode: "a\tb", rate: 0.5} and .flops == 2 and .kernel_variant == "avx2" and .source.line == 3'
  local built='[.git, .features, (.toolchain | del(.host_arch, .host_os, .cpu_model) | map_values(values))]'
  same "$(jq -cS "$built" "$OUTPUT")" "$(jq -cS "$built" program.myelin.json)"
}

# speaks_0_2 FILE [COMMAND]: release 0.2 added a revision to the greeting. The command runs as the body ends.
speaks_0_2() {
  sed -e '/^say hello/s/$/ 2/' -e "s/say seed/&; ${2:-:}/" "$released/0.1/speaks-protocol" | install /dev/stdin "$1"
}

test_a_program_of_0_1_is_told_what_it_cannot_do() {
  local refusal="has the harness of myelin 0.1, which can't be paired, counted or sampled; build it again"
  cp "$released/0.1/speaks-protocol" old
  speaks_0_2 new
  speaks_0_2 base true
  expect 0 myelin run --against ./base -- ./new
  expect 2 myelin run --against ./old -- ./new
  says "old: $refusal"
  expect 1 myelin run --against ./base -- ./old
  says "old: $refusal"
  contract 'metrics: {allocations: {ceiling: 1000000000}}'
  expect 1 myelin run -n 8 --contract c.yaml --enforce-budget -- ./old
  says "old: $refusal"
}

test_untimed_work_fails_a_program_of_0_2_and_its_manifest_still_opens() {
  speaks_0_2 program 'say untimed_work "the timed stream was empty"'
  expect 1 myelin run -n 8 -- ./program
  holds benchmark_results.manifest.json '.cases == [] and .failed[0].reason == "the timed stream was empty"'
  local stored=$released/0.2/files/results/device.manifest.json
  expect 1 myelin compare "$stored" "$stored" --enforce-budget
  says "the timed stream was empty"
}

test_the_results_folder_of_0_1() {
  expect 0 myelin report "$files/results"
  says "myelin: 9 passed"
  expect 0 myelin accept "$files/results/speed.manifest.json" --to base
  same "$(ls base/speed)" "$(ls "$files/baselines/speed")"
  expect 0 myelin report "$files"/*.comparison.json "$files"/*.manifest.json "$files/failed.gate.json"
  says "the sum is 7" "added -O0" "paired against" "over the limit of 1"
}

test_a_baseline_of_0_1_gives_the_same_verdict() {
  cp "$released/0.1/consumer/budgets.yaml" "$files/hardware.toml" .
  expect 0 myelin compare "$files/baselines" "$files/results/speed.manifest.json" --contract budgets.yaml --enforce-budget --json
  local verdict='[.gate_passed, (.cases[] | .name, .class, .relative_delta), (.limits[] | .ceiling_us, .roofline_fraction)]'
  same "$(jq -c "$verdict" "$OUTPUT")" "$(jq -c "$verdict" "$files/results/speed.comparison.json")"
}

test_the_results_and_the_history_of_0_2() {
  local kept=$released/0.2/files
  expect 0 myelin report "$kept/results" --shards 1
  says "512.5 MB/s"
  expect 0 myelin report "$kept/explained.comparison.json"
  says "why: MYELIN_BENCHMARK(scalar)" "To repeat it"
  git init -q -b main repo
  git -C repo fast-import --quiet <"$kept/history.fast-export"
  expect 0 env -C repo "$MYELIN" history show --format csv
  cmp "$OUTPUT" "$kept/history.csv"
  expect 0 myelin history show --from "$kept/history.csv" --format json
  holds "$OUTPUT" 'first(.series[] | select(.name == "speed/scalar")).steps[0].relative_delta > 1'
}

test_the_results_the_shards_and_the_history_of_0_3() {
  local kept=$released/0.3/files
  expect 0 myelin report "$kept/results"
  says "myelin: 5 passed" "unused (work.c:12)" "(accepted: only the documents have any)" "emulated as the T4" "fill 1 16 0 8 0 0"
  expect 0 myelin report "$kept/shards" --shards 2
  says "the geometric mean of 2 cases"
  expect 1 myelin report "$kept/shards/1" --shards 2
  git init -q -b main repo
  git -C repo fast-import --quiet <"$kept/history.fast-export"
  expect 0 env -C repo "$MYELIN" history show --format csv --output ../shown
  cmp shown "$kept/history.csv"
}

run_tests "$@"
