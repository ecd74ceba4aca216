#!/usr/bin/env bash
# compare, accept and report, on files made here.
source "$(dirname "$0")/../lib.sh"

# manifest FILE NAME=MEDIAN...: in the shape that the Rust crate myelin-accelerator writes.
manifest() {
  local file=$1
  shift
  jq -n '{schema_version: 1, git: {commit: null, dirty: null}, features: ["bench"],
    toolchain: {rustc: "rustc 1.90.0", rustflags: [], host_arch: "x86_64", host_os: "linux",
                opt_level: "3", debug_assertions: false, crate_version: "0.2.0"},
    device: {name: null}, power_clock: {}, run: {warmup: 10, samples: 8, seed: 42},
    cases: [$ARGS.positional[] | rindex("=") as $at | (.[$at + 1:] | tonumber) as $median
      | {name: .[:$at], kernel_variant: "host", input_dimensions: {n: 4}, seed: null, warmup: 10,
         samples: 8, samples_us: [range(8) | $median], median_us: $median}]}' --args "$@" >"$file"
}

test_compare_classes_and_writes_only_when_asked() {
  manifest old.json same=100 slow=100 fast=100
  manifest new.json same=101 slow=150 fast=50
  expect 0 myelin compare old.json new.json
  says "fail slow 100 us 150 us +50.0%" "faster fast"
  same "$(echo *)" "new.json old.json"
  expect 1 myelin compare old.json new.json --enforce-budget --json
  holds "$OUTPUT" '[.cases[].class] == ["pass", "fail", "pass"] and .enforced and (.gate_passed | not)
    and .cases[1].relative_delta == 0.5 and .cases[1].absolute_delta_us == 50
    and .budget == {relative: 0.1, min_absolute_us: 2, min_samples: 8, noisy_relative_dispersion: 0.25}'
  expect 0 myelin compare old.json new.json --enforce-budget --exclude slow
  expect 2 myelin compare old.json new.json --filter nothing
}

test_the_flag_beats_the_environment_which_beats_the_contract() {
  manifest old.json a=100
  manifest new.json a=150
  contract 'enforce: true'
  expect 1 myelin compare old.json new.json --contract c.yaml
  MYELIN_BENCH_ENFORCE_BUDGET=OFF expect 0 myelin compare old.json new.json --contract c.yaml
  MYELIN_BENCH_ENFORCE_BUDGET=0 expect 1 myelin compare old.json new.json --enforce-budget
}

test_an_unusable_baseline_is_exit_2_with_a_comparison() {
  manifest new.json a=1
  head -c 200 new.json >cut.json
  expect 2 myelin compare cut.json new.json -o out
  says "cut.json:" "is cut short"
  holds out.comparison.json '.rejections[0].reason == "baseline_parse_failure"'
  expect 2 myelin compare gone.json new.json -o out
  holds out.comparison.json '.rejections[0].reason == "baseline_read_failure"'
  expect 2 myelin compare new.json cut.json
  expect 2 myelin compare new.json new.json -o new.json/x
}

test_the_older_table_loads_as_a_baseline() {
  echo '{"config": {"warmup": 10}, "results": [{"name": "a", "iterations": 100, "mean_us": 5,
    "p50_us": 4, "p95_us": 6, "p99_us": 7, "min_us": 3, "max_us": 8}]}' >table.json
  manifest new.json a=4
  expect 1 myelin compare table.json new.json --enforce-budget --json
  holds "$OUTPUT" '.rejections == [] and (.cases[0] | .class == "insufficient_samples" and .baseline_median_us == 4)'
}

test_accept_records_by_benchmark_and_machine() {
  manifest x.manifest.json a=1 b=2
  contract 'baseline: kept'
  expect 0 myelin accept x.manifest.json --contract c.yaml
  cmp x.manifest.json kept/x/x86_64.manifest.json
  edit x.manifest.json '.cases |= .[:1] | .filtered_out = ["b"]'
  expect 2 myelin accept x.manifest.json --to kept
  says "would drop b"
  expect 0 myelin accept x.manifest.json --to kept --force
}

test_accept_refuses_what_is_no_baseline() {
  manifest none.json
  manifest good.json a=1
  jq '.failed = [{name: "b", reason: "crashed"}]' good.json >bad.json
  expect 2 myelin accept none.json --to base.json --force
  expect 2 myelin accept bad.json --to base.json --force
  says "failed cases (b)"
  expect 2 myelin accept good.json
  jq '.benchmark = "../up"' good.json >bad.json
  expect 2 myelin accept bad.json --to folder/
  absent base.json
  expect 2 myelin accept good.json bad.json --to base.json
  says "would replace good.json"
}

test_reports_keep_names_as_text_within_100_columns() {
  local long names
  long=$(printf 'x%.0s' {1..150})
  names=('<script>' 'a|b' $'two\n::error::x' "$long")
  manifest old.json "${names[@]/%/=10}"
  manifest new.json "${names[@]/%/=90}"
  expect 0 myelin compare old.json new.json -o results/x
  expect 0 myelin report results
  same "$(awk 'length > 100 || /^ *::/' "$OUTPUT")" ""
  expect 0 myelin report results --format markdown --output report.md
  expect 0 cat report.md
  says '| **fail** | a\|b | 10 us | 90 us | +800.0% |' '&#60;script&#62;'
  same "$(grep -c '^|' report.md)" 6
  expect 2 myelin report results --output results/x.comparison.json
  expect 2 myelin report results --format pdf
  mkdir empty
  expect 2 myelin report empty
}

test_hostile_names_stay_text_in_every_format() {
  local names=('<script>' 'a,"b' '=cmd()' $'::error::x\n::error::y 100%' ']==]') format
  manifest old.json "${names[@]/%/=10}"
  manifest new.json "${names[@]/%/=90}"
  expect 1 myelin compare old.json new.json --enforce-budget -o x
  for format in html junit csv github; do myelin report x.comparison.json --format $format --output $format; done
  same "$(grep -l '<script' html junit || true)" ""
  grep -q '&#60;script&#62;' html
  grep -q 'tests="6" failures="6"' junit
  same "$(wc -l <csv)" 6
  grep -qF "\"'=cmd()\"" csv
  grep -qF '"a,""b"' csv
  same "$(grep -c '^::error title=new::' github) $(grep -c '^::error::' github || true)" "5 0"
  grep -qF 'y 100%25' github
}

test_a_browser_sees_names_as_text() {
  needs chromium
  manifest old.json '<script>document.title="run"</script><img src=x>=10'
  myelin report old.json --format html --output report.html
  timeout 120 chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile --dump-dom report.html >dom 2>/dev/null
  grep -qF '<div class="name">&lt;script&gt;' dom
  same "$(grep -E '<(script|img)' dom || true)" ""
}

test_a_large_report_is_capped_and_says_what_it_left_out() {
  local names
  mapfile -t names < <(seq -f 'a_rather_long_name_of_case_%g' 3000)
  manifest old.json "${names[@]/%/=10}"
  manifest new.json "${names[@]/%/=90}"
  expect 0 myelin compare old.json new.json -o x
  myelin report x.comparison.json --format markdown >report.md
  (($(wc -c <report.md) < 65536))
  grep -q "^$((3000 - $(grep -c '^| \*\*fail' report.md))) more cases" report.md
  same "$(myelin report x.comparison.json --format github | grep -c '^::warning')" 10
  same "$(myelin report x.comparison.json --format html | grep -c 'class="row bad"')" 3000
}

run_tests "$@"
