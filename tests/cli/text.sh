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
  reads 'took ([0-9,]+(\.[0-9]+)?) [mu]s' ms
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
(x): ([0-9.]+)|MB/s|x: 900 MB/s\nx: 1.1 GB/s|both in MB/s and in GB/s
END
  text 1 -- sh -c 'echo x: 5.0; echo broke; exit 3'
  says "exited with status 3" broke
  text 1 -- sh -c 'yes x: 5.0 | head -n 100001'
  says "limit of 100000"
  text 1 -- head -c 17M /dev/zero
  says "limit of 16 MiB"
}

test_another_unit_or_a_lost_case_is_no_pass() {
  reads '^(.+): ([0-9.]+) [MG]B/s' MB/s
  prints old 'a: 1.10 GB/s\nb: 5.00 MB/s\n'
  prints new 'a: 900.0 MB/s\nb: 5.00 MB/s\n'
  text 1 --enforce-budget --against ./old -- ./new
  says "workload_metadata_mismatch" "GB/s -> MB/s"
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
  says "read: {pattern:"
}

run_tests "$@"
