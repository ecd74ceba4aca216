#!/usr/bin/env bash
source "$(dirname "$0")/../lib.sh"

gate() { contract 'gates:' '  g:' '    kind: layer_kernels' "${@/#/    }"; }

ptx() { printf '%s\n' '.version 8.0' '.target sm_90' '.entry gemv() {}' '.entry _ZN2ns4normIfEEvv() {}' >a.ptx; }

test_a_map_must_cover_every_layer() {
  gate 'layers: [embed, "b.{0..2}.{mlp,drop}"]' 'map: {"b.{0..1}.mlp": [gemv], embed: norm, "c.*": gemv}' 'exempt: "*.drop"'
  expect 1 myelin check c.yaml
  says "the layer 'b.2.mlp' has 0 kernels" "the map key 'c.*' matches no layer" "2 errors"
  gate 'layers: [a, b]' 'map: {"*": [x, x], a: y}' 'min_kernels: 2'
  expect 1 myelin check c.yaml
  says "the layer 'b' has 1 kernel and needs 2" "1 error"
  gate 'layers: [a]' 'map: {a: x}' 'exempt: a'
  expect 1 myelin check c.yaml
  says "every layer is exempt"
  gate 'layers: []' 'map: {}'
  expect 1 myelin check c.yaml
  gate 'layers: "{0..999}.{0..999}"' 'map: {}'
  expect 2 myelin check c.yaml
  says "limit of 100000"
  gate 'layers: [a]'
  expect 2 myelin check c.yaml
}

test_mapped_kernels_must_be_in_the_ptx() {
  ptx
  gate 'layers: [a]' 'map: {a: [gemv, "ns::norm"]}' 'ptx: a.ptx'
  expect 0 myelin check c.yaml
  sed -i s/gemv/gemv2/ a.ptx
  expect 1 myelin check c.yaml
  says "c.yaml:6:11: error: the layer 'a' maps to the kernel 'gemv'" "did you mean 'gemv2'?"
  truncate -s -3 a.ptx
  expect 1 myelin check c.yaml
  says "cut short"
  echo '  files: {kind: ptx, files: a.ptx, arch: sm_90}' >>c.yaml
  expect 1 myelin check c.yaml --json
  holds "$OUTPUT" '[.gates[].status] == ["skip", "fail"]'
}

test_layers_come_from_a_safetensors_header_or_index() {
  local header='{"__metadata__":{},"h.0.weight":{},"h.0.bias":{},"h.1.weight":{}}'
  printf '\x41\0\0\0\0\0\0\0%s' "$header" >m.safetensors
  gate 'model: m.safetensors' 'map: {h.0: gemv}'
  expect 1 myelin check c.yaml --json
  holds "$OUTPUT" '.gates[0] | [.layers[].name] == ["h.0", "h.1"] and (.findings | length) == 1'
  truncate -s 30 m.safetensors
  expect 1 myelin check c.yaml
  says "m.safetensors: error: is cut short"
  echo '{"weight_map": {"h.0.weight": "part-1"}}' >index.json
  gate 'model: index.json' 'map: {h.0: gemv}'
  expect 0 myelin check c.yaml
}

test_a_program_can_give_the_mapping() {
  echo '{"layers": [{"name": "a", "kernels": ["x"]}, {"name": "b", "kernels": []}]}' >seen.json
  gate 'command: [cat, seen.json]'
  expect 1 myelin check c.yaml
  says "the layer 'b' has 0 kernels"
  gate 'file: seen.json' 'layers: [a, c]'
  expect 1 myelin check c.yaml
  says "the layer 'c' has 0 kernels" "1 error"
  gate 'command: [sh, -c, "cat seen.json; echo oops >&2; exit 3"]' 'exempt: b'
  expect 1 myelin check c.yaml
  says "exited with status 3: oops"
  gate 'command: ["true"]'
  expect 1 myelin check c.yaml
  says "is empty"
}

trace() {
  jq -n --argjson shared "$1" '
    def span(cat; name; tid; ts): {ph: "X", cat: cat, name: name, pid: 1, tid: tid, ts: ts, dur: 10};
    def launch(cat; tid; ts; id): span(cat; "launch"; tid; ts) + {args: {correlation: id}};
    def kernel(name; id): span("kernel"; name; 7; 900) + {args: {correlation: id, device: 0,
      block: [128, 2, 1], "registers per thread": 32, "shared memory": $shared}};
    {traceEvents: [kernel("void ns::norm<float>(int)"; 1), kernel("gemv"; 2), kernel("other"; 3),
       span("python_function"; "nn.Module: Block_0"; 1; 100), span("user_annotation"; "idle"; 1; 200),
       launch("cuda_runtime"; 1; 101; 1), launch("cuda_driver"; 1; 109; 2), launch("cuda_runtime"; 2; 205; 3)],
     deviceProperties: [{id: 0, computeMajor: 9, computeMinor: 0}]}' | gzip >t.json.gz
}

test_a_trace_joins_kernels_to_ranges_by_launch_and_thread() {
  ptx
  trace 100000
  gate 'trace: t.json.gz' 'layers: ["nn.Module: Block_*"]' 'min_kernels: 2' 'ptx: a.ptx'
  expect 0 myelin check c.yaml --json
  holds "$OUTPUT" '.gates[0].layers[0] | .name == "Block_0" and [.kernels[].occupancy] == [0.25, 0.25]'
  gate 'trace: t.json.gz' 'layers: [Block_0, idle, gone]'
  trace 300000
  expect 1 myelin check c.yaml
  says "the layer 'idle' has 0 kernels" "no range in the trace matches 'gone'" "zero occupancy"
  truncate -s -20 t.json.gz
  expect 1 myelin check c.yaml
  says "cut short"
  echo '{"traceEvents": [{"cat": "kernel"' >t.json.gz
  expect 1 myelin check c.yaml
  says "cut short"
}

run_tests "$@"
