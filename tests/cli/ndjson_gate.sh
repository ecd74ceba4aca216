#!/usr/bin/env bash
source "$(dirname "$0")/../lib.sh"

gate() { contract 'gates:' '  g:' '    kind: ndjson' "${@/#/    }"; }
line='{"timestamp": "t", "gpu_mem": null, "cpu_util": 50, "gpu": {"temp": 40}}'

test_line_ends_and_a_byte_order_mark_do_not_matter() {
  gate 'file: s' 'lines: 2' 'ranges: {gpu.temp: [40, 40]}'
  printf '%s\n%s' "$line" "$line" >s
  expect 0 myelin check c.yaml
  printf '\xef\xbb\xbf%s\r\n%s\r\n' "$line" "$line" >s
  expect 0 myelin check c.yaml
}

test_each_fault_has_its_line() {
  gate 'file: s' 'lines: 2' 'ranges: {cpu_util: [0, 100]}'
  expect 1 myelin check c.yaml
  says "cannot read s"
  : >s
  expect 1 myelin check c.yaml
  says "it is empty"
  echo "$line" >s
  expect 1 myelin check c.yaml
  says "s:1: error: the stream has 1 line, and the contract expects 2"
  printf '%s\n' "${line/50/101}" "" "${line/50/null}" '{"cpu_util": 1}' "${line:0:30}" >s
  expect 1 myelin check c.yaml
  says "s:1: error: 'cpu_util' is 101" "s:2:1: error:" "it is blank" "s:3: error: 'cpu_util' must be a number" \
    "s:4: error: the field 'timestamp' is missing" "s:5:31:" "cut short" "has 5 lines"
  truncate -s 17M s
  expect 2 myelin check c.yaml
  says "limit of 16 MiB"
}

test_lines_may_span_reads() {
  awk -v line="$line" 'BEGIN { for (i = 0; i < 20000; i++) print line }' >s
  gate 'command: [cat, s]' 'lines: 20000'
  expect 0 myelin check c.yaml
}

test_a_command_must_succeed_in_time() {
  echo "$line" >s
  gate 'command: [sh, -c, "cat s; exit 4"]' 'lines: 1'
  expect 1 myelin check c.yaml
  says "sh exited with status 4, after 1 line"
  gate 'command: [sh, -c, "cat s; sleep 60 & echo $! >pids; wait"]' 'lines: 1' 'timeout: 1s'
  touch pids
  expect 1 myelin check c.yaml
  says "did not finish within the timeout of 1 s"
  eventually all_dead pids
  gate 'command: [./gone]' 'lines: 1'
  expect 1 myelin check c.yaml
  gate 'command: cat s' 'lines: 1'
  expect 2 myelin check c.yaml
  says "never passes through a shell"
}

test_by_default_it_checks_the_monitor() {
  gate 'lines: 2'
  expect 0 myelin check c.yaml
  says "2 lines"
}

run_tests "$@"
