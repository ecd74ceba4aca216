#!/usr/bin/env bash
# Contracts, profiles and results as people save and type them give the clean file's result.
source "$(dirname "$0")/../lib.sh"

clean_files() {
  cat >c.yaml <<'END'
version: 1
enforce: true
hardware: h.toml
budget:
  relative: 10%
  absolute: 2us
cases:
  größe:
    budget: {relative: 50%}
  測定:
    budget: {relative: 50%}
    ceiling: 300.5us
    scale: hardware
END
  printf '%s\n' '[cpu]' 'simd = "Avx2"' 'peak_gflops = 100.5' 'memory_bw_gbps = 10.0' '[byte_budget]' 'gb_per_sec = 12.5' >h.toml
  local side
  for side in old:100.5 new:130.5; do
    jq -n --argjson time "${side#*:}" '{schema_version: 1, cases: [("größe", "測定", "plain")
      | {name: ., bytes: 1000, samples_us: [range(8) | $time]}]}' >"${side%:*}.json"
  done
}

compare() { expect "$1" myelin compare old.json new.json --contract c.yaml --json; }

clean_result() {
  clean_files
  compare 1
  holds "$OUTPUT" '[.cases[].class] == ["pass", "pass", "fail"] and .limits[1].ceiling_us == 150.25'
  cp "$OUTPUT" clean
}

# each_changes_nothing FILE...: reads sed scripts, each of which has to change the files.
each_changes_nothing() {
  local script
  clean_result
  while read -r script; do
    clean_files
    cat "$@" >before
    sed -i -E "$script" "$@"
    if cat "$@" | cmp -s - before; then fail "changes nothing: $script"; fi
    compare 1
    cmp clean "$OUTPUT" || fail "another result after: $script"
  done
}

test_line_ends_marks_and_spaces_in_every_file() {
  each_changes_nothing c.yaml h.toml old.json new.json <<'END'
s/$/\r/
1s/^/\xEF\xBB\xBF/
1s/^/\xEF\xBB\xBF/; s/$/\r/
s/$/  /
s/$/\n/
s/^/  /
END
}

test_contracts() {
  each_changes_nothing c.yaml <<'END'
s/true/True/
s/true/YES/
s/10%/10 %/
s/10%/0.10/
s/10%/"10\xC2\xA0%"/
s/2us/2 µs/
s/2us/2μs/
s/2us/0.002 MS/
s/: hardware$/: Hardware/
s/$/ # größer/
1s/^/# a comment\n---\n/
9s/\{/\&wide {/; 11s/\{.*/*wide/
8s/$/ \&base/; 11s/budget.*/<<: *base/
s/größe/"gr\\u00f6\\xdfe"/
s/測定/"測*"/
END
}

test_profiles() {
  each_changes_nothing h.toml <<'END'
s/$/ # größer/
s/"/'/g
s/ = /=/
s/Avx2/AVX2/
s/cpu/CPU/; s/simd/Simd/
s/10.0/1_0/
s/\[cpu\]/[ cpu ]/
END
}

test_results() {
  each_changes_nothing old.json new.json <<'END'
s/größe/gr\\u00f6\\u00dfe/
s/  /\t/g
s/1(.)0\.5/1.\105e2/
END
}

test_other_tools_files_and_printed_timings() {
  local script file
  cp "$SOURCE"/tests/fuzz/corpus/{foreign/google.csv,printed/catch2.xml} .
  printf '%s\n' 'parse: 12.5 ms' 'sort: 2.5 ms' >printed
  contract "read: {pattern: '^([a-z]+): ([0-9.]+) [msMS]+$', unit: ms}"
  read_all() {
    for file in google.csv catch2.xml; do myelin report $file --format csv; done
    myelin run -n 8 --harness text --contract c.yaml --json -- cat printed | jq -c '.cases[] | [.name, .median_us]'
  }
  read_all >clean
  grep -qF '["parse",12500]' clean
  mkdir saved
  for script in 's/$/\r/' '1s/^/\xEF\xBB\xBF/' 's/$/\n/' 's/ ms$/ MS/; /^name,/s/[a-z_]+,/\U&/g; s/,ns,/,NS,/'; do
    for file in google.csv catch2.xml printed c.yaml; do sed -E "$script" $file >saved/$file; done
    (cd saved && read_all) >result 2>&1 || true
    diff clean result || fail "another result after: $script"
  done
}

test_what_is_ambiguous_or_forbidden_names_its_cause() {
  local file script message
  while IFS='|' read -r file script message; do
    clean_files
    sed -i -E "$script" "$file"
    compare 2
    says "$file:" "$message"
  done <<'END'
c.yaml|s/10%/0,10/|5:13: 'relative' needs a share such as 10% or 0.10, not '0,10'; write numbers without commas
c.yaml|s/50%/0,50/|with a point for decimals
c.yaml|s/^  relative/\trelative/|5:1: found character that cannot start any token while scanning for the next token; this line is indented with a tab
c.yaml|s/^  absolute/\tabsolute/|this line is indented with a tab
c.yaml|s/2us/2\xB5s/|save the file as UTF-8
h.toml|s/100.5/100,5/|with a point for decimals
h.toml|s/100.5/1e308/|needs a number above 0
h.toml|N; s/\n/\r/|a line ends with CR alone
new.json|s/130.5/130,5/; s/"name"/"samples": 8, &/|"samples" says 8, but samples_us holds 16
END
}

test_a_german_locale_changes_nothing() {
  localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8"
  clean_result
  # shellcheck disable=SC2016
  printf '#!/bin/sh\nLOCPATH=$PWD LC_ALL=de_DE.UTF-8 exec "$@"\n' >german
  chmod +x german
  same "$(./german /usr/bin/printf %.1f 1)" 1,0
  expect 1 ./german "$MYELIN" compare old.json new.json --contract c.yaml --json
  cmp clean "$OUTPUT"
  # This program adopts the locale itself.
  contract 'cases: {größe: {dims: {rate: 0.25}}}'
  expect 0 ./german "$MYELIN" run -n 8 --contract c.yaml --json -- "$PROGRAMS/local"
  holds "$OUTPUT" '.cases[0] | .name == "größe/rate=0.25" and .parameters.rate == 0.25 and .flops == 1.5 and .kernel_variant == "0,25"'
}

test_text_that_is_not_utf8_matches_its_own_baseline() {
  export VARIANT=$'caf\xE9'
  local run=(myelin run -n 8 --filter described --budget-relative 1000)
  expect 0 "${run[@]}" -o base -- "$PROGRAMS/steady"
  expect 0 "${run[@]}" --enforce-budget --baseline base.manifest.json -- "$PROGRAMS/steady"
  VARIANT=$'caf\xE8' expect 1 "${run[@]}" --enforce-budget --baseline base.manifest.json -- "$PROGRAMS/steady"
  says 'caf\xe9 -> caf\xe8'
}

run_tests "$@"
