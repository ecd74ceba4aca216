#!/usr/bin/env bash
# Programs that print their own timings.
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted
manifest=benchmark_results.manifest.json comparison=benchmark_results.comparison.json

# prints NAME TEXT: a program that prints the text, in which printf's escapes count.
prints() {
  printf '#!/bin/sh\nprintf %s\n' "'$2'" >"$1"
  chmod +x "$1"
}
reads() { contract "read: {pattern: '$1', unit: $2}"; }
text() { expect "$1" myelin run --harness text --contract c.yaml --name speed "${@:2}"; }

test_a_rate_that_falls_fails_stored_and_paired() {
  reads '^(.+): +([0-9.]+) Mops/s' Mops/s
  prints old 'starting\npack:  4000000.0 Mops/s\r\nunpack: 900.0 Mops/s\n'
  prints new 'starting\npack:  2000000.0 Mops/s\r\nunpack: 1800.0 Mops/s\n'
  text 0 -o base -- ./old
  text 1 --baseline base.manifest.json --enforce-budget -- ./new
  says "pack: the median fell from 4000000 Mops/s to 2000000 Mops/s"
  holds $comparison '[.cases[] | .name, .class, .relative_delta] == ["pack", "fail", 1, "unpack", "pass", -0.5]'
  text 1 --enforce-budget --against ./old -- ./new
  holds $comparison '.paired and [.cases[].class] == ["fail", "pass"]'
  text 0 --enforce-budget --filter unpack --against ./old -- ./new
}

test_times_take_the_unit_that_is_printed_and_need_no_name() {
  reads 'took ([0-9,]+(\.[0-9]+)?) [mu]s' 'ms, repeats: true'
  prints old 'took 1,500.5 us\ntook 1.5005 ms\ntook 1.5005 ms'
  text 0 -- sh -c './old >&2'
  holds $manifest '.cases[0] | .name == "speed" and .samples > 10 and (.min_us - 1500.5 | fabs) < 1e-6 and (.max_us - 1500.5 | fabs) < 1e-6'
  reads '([0-9]+) ns/op for (.*)' ns/op
  prints old '12 ns/op for a b\n'
  text 0 -- ./old
  holds $manifest '.cases[0] | .name == "a b" and .median_us == 0.012'
  says "so few digits"
}

test_nothing_passes_on_a_number_that_is_misread() {
  local pattern unit printed message
  while IFS='|' read -r pattern unit printed message; do
    reads "$pattern" "$unit"
    prints old "$printed"
    text 1 --filter x -- ./old
    says "$message"
  done <<'END'
(x): ([0-9.]+) ms|ms|x took 5 ms|matches no line
(x): ([0-9.]+) ms|ms||matches no line
(x): ([0-9.]+)|ms|x: 512.5 MB/s|prints a rate
(x): ([0-9.]+)|ms|x: 512.5 items per second|prints a rate
(x).*: ([0-9.]+)|s|x ops/sec: 512.5|prints a rate
(x): ([0-9.]+)|MB/s|x: 12.5ms|prints a time
(x).*([0-9.]+) ms|ms|x: 12.5 ms|only '5' of a number
(x): ([0-9.]+)|s|x: 1.5e-3|only '1.5' of a number
(x): ([0-9.]+)|ms|x: 1,234.5|only '1' of a number
(x): ([0-9,]+)|ms|x: 1,5|for a number
(x): ([^ ]+)|ms|x: nan|for a number
(x): ([0-9.]+)|ms|x: 0.00 ms|says nothing of its speed
(x): ([0-9.]+)|MB/s, repeats: true|x: 900 MB/s\nx: 1.1 rows/s|both in MB/s and in rows/s
([0-9.]+) ns|ns|x 1.25e+06 ns|only '06' of a number
([0-9.]+)s|s|x 1m2.5s|only '2.5' of a number
x ([0-9.]+)|s|x 1m2.5s|only '1' of a number
([0-9.]+) s|s|x 17:42.5 s|only '42.5' of a number
x ([0-9.]+)|s|x 17:42.5|only '17' of a number
([0-9.]+) ms|ms|x 1 162.5 ms|only '162.5' of a number
.* ([0-9.]+) ms|ms|x 1 062.5 ms|only '062.5' of a number
x ([0-9.]+)|ms|x 1 062.5 ms|only '1' of a number
x ([0-9:]+)|MB/s|x 1:02|prints a time
END
  reads '(x): ([0-9.]+)' ms
  text 1 -- sh -c 'echo x: 5.0; echo broke; exit 3'
  says "exited with status 3" broke
  text 1 -- sh -c 'yes x: 5.0 | head -n 100001'
  says "limit of 100000"
  text 1 -- head -c 17M /dev/zero
  says "limit of 16 MiB"
}

test_another_unit_or_a_lost_case_is_no_pass() {
  reads '^(.+): ([0-9.]+) ' MB/s
  prints old 'a: 1.10 rows/s\nb: 5.00 MB/s\n'
  prints new 'a: 900.0 MB/s\nb: 5.00 MB/s\n'
  text 1 --enforce-budget --against ./old -- ./new
  says "workload_metadata_mismatch" "rows/s -> MB/s"
  prints new 'b: 5.00 MB/s\n'
  text 0 -o base -- ./old
  text 1 --baseline base.manifest.json --enforce-budget -- ./new
  says missing_current_case
  text 1 --strict --against ./old -- ./new
  says "speed/a: the case is gone"
  text 1 --strict --against ./old -- false
  never_says "is gone"
  text 1 --strict --against false -- ./new
  never_says "is gone"
}

test_a_bad_rule_is_named_with_its_place() {
  local pattern unit message
  while IFS='|' read -r pattern unit message; do
    reads "$pattern" "$unit"
    text 2 -- true
    says "c.yaml:2:" "$message"
  done <<'END'
([0-9]+)|MB|neither
([0-9]+|ms|not valid
[0-9]+|ms|has 0 groups
(a)(b)([0-9]+)|ms|has 3 groups
(\d+)|ms|[0-9]
END
  expect 2 myelin run --harness command --contract c.yaml -- true
  says "'read' is for the harness text"
  expect 2 myelin run --harness text -- true
  says "read: {pattern:" "printed nothing"
  contract "read: {pattern: '([0-9]+)'}"
  text 2 -- true
  says "c.yaml:2:" "either a 'unit'"
}

# finds TEXT EXPECTED: the names and the medians in microseconds that c.yaml reads in it.
finds() {
  printf '%b' "$1" >printed
  text 0 -n 1 -- cat printed
  same "$(jq -r '[.cases[] | "\(.name)=\(.median_us * 1e6 | round / 1e6)"] | join(" ")' $manifest)" "$2"
}

test_a_number_is_read_whole() {
  reads '^([a-z]+) (.+)$' s
  finds 'a 1.25e+02\nb 1m2.5s\nc 17:42.5\nd 1 062.5\ne 1:00:01\nf 812us\ng 1\xe2\x80\xaf000' \
    'a=125000000 b=62500000 c=1062500000 d=1062500000 e=3601000000 f=812 g=1000000000'
  reads '^([a-z]+) [0-9]+ ([0-9.]+) us' us
  finds 'table 4 125.0 us' table=125
  reads '^(.+):([0-9.]+) us' us
  finds 'size64:12.5 us' size64=12.5
}

test_what_is_printed_apart_is_never_pooled() {
  reads '([a-z]+) ([0-9.]+) us' us
  finds 'pack 30.0 us, unpack 90.0 us\npack 31.0 us' 'pack=30 unpack=90 pack#2=31'
  reads '([0-9.]+) us' us
  prints old 'parse: 20.0 us\nsort: 500.0 us\nwrite: 900.0 us\n'
  prints new 'parse: 100.0 us\nsort: 500.0 us\nwrite: 900.0 us\n'
  text 1 --enforce-budget --against ./old -- ./new
  holds $comparison '[.cases[] | .name, .class] == ["speed", "fail", "speed#2", "pass", "speed#3", "pass"]'
}

test_one_more_of_a_name_does_not_shift_the_pairs() {
  reads '([0-9.]+) us' us
  prints old '200.0 us\n2000.0 us\n'
  prints new '60.0 us\n600.0 us\n6000.0 us\n'
  text 1 --strict --against ./old -- ./new
  says cases_of_this_name
}

test_a_name_may_be_a_heading_a_number_or_the_line_before() {
  contract "read: {pattern: '^(.+): ([0-9.]+) us', unit: us, section: '^suite (.+)'}"
  finds 'suite json\nencode: 50.0 us\nsuite xml\nencode: 40.0 us' 'json/encode=50 xml/encode=40'
  reads '([0-9.]+) us for ([0-9]+)' us
  finds '12.5 us for 1024' 1024=12.5
  reads '^([0-9]+) ([0-9.]+)' us
  finds '1024 12.5' 1024=12.5
  reads '^([a-z]+)\n +([0-9.]+) us' us
  finds 'first\r\n  12.5 us\r\nsecond\r\n  25.0 us\r\n' 'first=12.5 second=25'
}

test_a_rate_is_converted_to_the_contracts_prefix() {
  reads '^(.+): ([0-9.]+) ' MB/s
  finds 'a: 500.0 MB/s\nb: 2.000 GB/s\nc: 100.0 kB/s\nd: 1000.0 MiB/s' 'a=2000 b=500 c=10000000 d=953.674316'
}

test_several_patterns_and_a_counter() {
  contract 'read:' "  - {pattern: '^(.+): ([0-9.]+) us', unit: us}" "  - {pattern: '^(.+) at ([0-9.]+) MB/s', unit: MB/s}" \
    "  - {pattern: 'ratio ([0-9.]+)', counter: ratio}" 'cases: {pack: {metrics: {ratio: {relative: 1%, better: higher}}}}'
  prints old 'open: 12.5 us\npack at 500.0 MB/s, ratio 3.00\n'
  prints new 'open: 12.5 us\npack at 500.0 MB/s, ratio 2.00\n'
  text 1 --enforce-budget --against ./old -- ./new
  holds $comparison '[.cases[].class] == ["pass", "pass"] and [.metrics[] | .case, .class] == ["pack", "fail"]'
  prints new 'open: 12.5 us\npack at 500.0 MB/s\n'
  text 1 -- ./new
  says "'ratio ([0-9.]+)' matches no line"
}

test_with_no_pattern_it_proposes_one_that_works() {
  local printed
  for printed in 'start\nparse json: 12.5 us\nsort: 25.0 us' 'parse 1000 runs 12.5 us\nsort 500 runs 25.0 us' \
    'parse\tjson\t12.5 us\nsort\t25.0 us'; do
    prints old "$printed"
    expect 2 myelin run --harness text -- ./old
    says "25.0 us"
    contract "$(grep -o 'read: {.*' "$OUTPUT")"
    text 0 -n 1 -- ./old
    holds $manifest '[.cases[].median_us] == [12.5, 25] and .cases[1].name == "sort"'
  done
}

# tool NAME: the contract that the manual gives for it.
tool() { contract "$(sed -n "/^# $1\$/{n;p}" "$SOURCE/docs/existing.md")"; }

# shellcheck disable=SC2016
test_the_manuals_patterns() {
  tool nanobench
  finds '|    ns/op |    op/s |  err% | total | benchmark\n|---:|---:|\n| 1,250.00 | 800,000.00 | 0.1% | 0.01 | `sum small`' 'sum small=1.25'
  tool 'go test -bench'
  finds 'goos: linux\nBenchmarkSum/size=64 \t 1000000\t      1250 ns/op\t  16 B/op\nBenchmarkSort \t 10\t 2500 ns/op\nPASS' 'Sum/size=64=1.25 Sort=2.5'
  tool Criterion.rs
  finds 'Benchmarking sum 20: Analyzing\nsum 20   time:   [1.2400 us 1.2500 us 1.2600 us]\n  change: [-1.2% +0.1% +1.0%]
Benchmarking a very long name: Analyzing\na very long name\n   time:   [999.00 ns 1.0000 ms 1.1000 ms]' 'sum 20=1.25 a very long name=1000'
  tool pytest-benchmark
  finds 'Name (time in ms)   Median\n---\ntest_sum[64]   1.2500 (1.0)\ntest_sort   1,250.0000 (>1000.0)' 'test_sum[64]=1250 test_sort=1250000'
}

test_a_line_before_each_launch_and_other_exit_codes() {
  printf '#!/bin/sh\n[ ! -e out ] || exit 9\n: >out\necho "x: 12.5 us"\nexit 3\n' >once
  chmod +x once
  local harness reading
  for harness in text command; do
    reading=
    [[ $harness != text ]] || reading="read: {pattern: '([0-9.]+) us', unit: us}"
    contract "$reading" 'run: {before_each: rm -f out, exit_codes: [3, 4], samples: 3}' 'metrics: {peak_memory: {ceiling: 1GiB}}'
    expect 0 myelin run --harness $harness --contract c.yaml --enforce-budget -- ./once
    expect 1 myelin run --harness $harness --contract c.yaml -- echo 1 us
    says "exited with status 0"
    contract "$reading" 'run: {before_each: exit 7}'
    expect 1 myelin run --harness $harness --contract c.yaml -- ./once
    says "run.before_each: exited with status 7"
  done
  contract 'run: {exit_codes: [256]}'
  expect 2 myelin run --harness command --contract c.yaml -- true
  says "c.yaml:2:" "from 0 to 255"
  contract 'run: {before_each: "true"}'
  expect 2 myelin run --harness google --contract c.yaml -- true
  says "does not apply to the harness google"
}

run_tests "$@"
