# shellcheck shell=bash
# Input just past each limit. `each_oversize CHECK` makes them in turn, and runs
# CHECK WHAT MESSAGE ARGUMENT... with myelin's arguments.

# rows COUNT START FORMAT END: the format, which has one or two %d, joined by commas.
rows() {
  awk -v count="$1" -v start="$2" -v format="$3" -v end="$4" 'BEGIN {
    printf "%s", start; for (i = 0; i < count; i++) printf (i ? "," : "") format "\n", i, i; print end }'
}

one_gate() { echo "{version: 1, gates: {g: {$1}}}" >c.yaml; }

oversize_contracts() {
  head -c 1048577 /dev/zero | tr '\0' '#' >c.yaml
  "$1" "contract over 1 MiB" "limit of 1 MiB" check c.yaml
  cp c.yaml myelin.yaml
  "$1" "myelin.yaml over 1 MiB" "limit of 1 MiB" diff
  rm myelin.yaml
  head -c 1000000 /dev/zero | tr '\0' '[' >c.yaml
  "$1" "contract over 32 levels" "limit of 32 levels" check c.yaml
  local level
  echo 'a0: &a0 [x]' >c.yaml
  for level in {1..30}; do echo "a$level: &a$level [*a$((level - 1)), *a$((level - 1)), *a$((level - 1))]"; done >>c.yaml
  "$1" "contract whose aliases explode" "limit of 4 MiB" check c.yaml
  echo "{version: 1, cases: {described: {dims: {n: [$(seq -s, 1000)], rate: [$(seq -s, 101)]}}}}" >c.yaml
  "$1" "sweep over 100,000 cases" "limit of 100000" run --contract c.yaml -- "$PROGRAMS/steady"
}

oversize_files() {
  truncate -s $((256 * 1024 * 1024 + 1)) big
  "$1" "result over 256 MiB" "limit of 256 MiB" compare big big
  "$1" "PTX over 256 MiB" "limit of 256 MiB" ptx big
  one_gate 'kind: layer_kernels, layers: a, trace: big'
  "$1" "trace over 256 MiB" "limit of 256 MiB" check c.yaml
  gzip big
  one_gate 'kind: layer_kernels, layers: a, trace: big.gz'
  "$1" "trace that unpacks past 256 MiB" "limit of 256 MiB" check c.yaml
  printf '\1\0\0\x10\0\0\0\0{' >m.safetensors
  one_gate 'kind: layer_kernels, model: m.safetensors, map: {a: k}'
  "$1" "safetensors header over 256 MiB" "limit of 256 MiB" check c.yaml
  "$1" "endless row of a history" "limit of 1 MiB" history show --from <(tr '\0' x </dev/zero)
  "$1" "endless result" "limit of 256 MiB" report /dev/zero
  one_gate 'kind: layer_kernels, command: [cat, /dev/zero]'
  "$1" "endless mapping from a command" "limit of 256 MiB" check c.yaml
  one_gate 'kind: ndjson, lines: 1, command: [cat, /dev/zero]'
  "$1" "NDJSON line over 16 MiB" "limit of 16 MiB" check c.yaml
}

oversize_counts() {
  rows 100001 '{"schema_version": 1, "cases": [' "{\"name\": \"c%d\", \"samples_us\": [$(seq -s, -f %.3f "${SAMPLES:-8}")]}" ']}' >big
  "$1" "manifest over 100,000 cases" "limit of 100000" report big
  rows 100001 '{"context": {}, "benchmarks": [' '{"name": "c%d", "run_name": "c%d", "real_time": 1}' ']}' >big
  "$1" "Google Benchmark file over 100,000 cases" "limit of 100000" report big
  { echo name,iterations,real_time,cpu_time,time_unit && seq -f c%g,1,1,1,ns 100001; } >big
  "$1" "Google Benchmark CSV over 100,000 cases" "limit of 100000" report big
  { echo commit,case,value && seq -f a,c%g,1 100001; } >big
  "$1" "history over 100,000 series" "limit of 100000" history show --from big
  one_gate 'kind: layer_kernels, layers: "{0..999}.{0..100}", map: {a: k}'
  "$1" "pattern over 100,000 layers" "limit of 100000" check c.yaml
  rows 100001 '{"layers": [' '{"name": "l%d", "kernels": ["k"]}' ']}' >big
  one_gate 'kind: layer_kernels, file: big'
  "$1" "mapping over 100,000 layers" "limit of 100000" check c.yaml
  rows 100001 '{"weight_map": {' '"l%d.weight": "part-%d"' '}}' >big.json
  one_gate 'kind: layer_kernels, model: big.json, map: {a: k}'
  "$1" "model over 100,000 layers" "limit of 100000" check c.yaml
  rows 100001 '[' '{"cat": "user_annotation", "name": "l%d", "ts": %d, "dur": 1}' ']' >big
  one_gate 'kind: layer_kernels, layers: "*", trace: big'
  "$1" "trace over 100,000 layers" "limit of 100000" check c.yaml
}

each_oversize() {
  oversize_contracts "$1"
  oversize_files "$1"
  oversize_counts "$1"
}
