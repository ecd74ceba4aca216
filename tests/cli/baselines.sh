#!/usr/bin/env bash
# Which stored baseline a run finds, and what the comparison says of it.
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted

# variant NAME FILTER: a run of one benchmark, edited.
variant() {
  [[ -e run.manifest.json ]] || expect 0 myelin run --name speed --filter same -n 10 -o run -- "$PROGRAMS/twofaced"
  jq '.cpu_id = "25-1" | .toolchain += {build_type: "Release", compilers: ["C: GNU 12"]} | '"$2" run.manifest.json >"$1.json"
}

compares() { expect "$1" myelin compare kept/ "$2.json" --enforce-budget -o "$2" "${@:3}"; }

test_each_configuration_and_generation_has_its_own() {
  variant plain .
  variant debug '.toolchain.build_type = "Debug"'
  variant clang '.toolchain.compilers = ["C: Clang 14"]'
  variant simd '.features = ["simd"]'
  variant newer '.cpu_id = "25-17"'
  expect 0 myelin accept plain.json --to kept
  compares 1 debug
  says "toolchain.build_type: Release -> Debug"
  compares 2 newer
  says "no baseline for this machine"
  expect 1 myelin compare plain.json newer.json --enforce-budget
  says "host_identity_mismatch" "cpu_id: 25-1 -> 25-17"
  expect 0 myelin compare plain.json newer.json --enforce-budget --ignore toolchain.cpu_model --noisy-dispersion 1
  expect 0 myelin accept {debug,clang,simd,newer}.json --to kept
  local name
  for name in plain debug clang simd newer; do compares 0 $name; done
}

test_one_without_a_cpu_id_is_found_until_it_is_replaced() {
  variant old 'del(.cpu_id) | .timestamp = "2026-01-01T00:00:00.000Z" | .git = {commit: "0123456789abcdef", dirty: true}'
  variant now '.timestamp = "2026-01-31T12:00:00.000Z"'
  expect 0 myelin accept old.json --to kept
  compares 0 now
  says "from commit 0123456789ab with uncommitted edits, and is 30 days older" "the same program"
  holds now.comparison.json '.baseline_age_days == 30.5 and .same_program'
  variant part '.filtered_out = ["same"] | .cases[0].name = "other"'
  expect 2 myelin accept part.json --to kept
  says "would drop same"
  variant rebuilt '.program_hash = "another"'
  expect 0 myelin accept rebuilt.json --to kept
  compares 0 now
  holds now.comparison.json '.baseline_git.commit == null and (.same_program | not)'
}

run_tests "$@"
