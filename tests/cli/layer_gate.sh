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

# safetensors FILE HEADER BYTES
safetensors() {
  { number 8 ${#2} && printf %s "$2" && head -c "${3:-0}" /dev/zero; } >"$1"
}

# number BYTES VALUE
number() {
  local i
  for ((i = 0; i < $1; i++)); do printf %b "\\x$(printf %x $(($2 >> 8 * i & 255)))"; done
}

test_no_part_of_a_model_goes_unseen() {
  mkdir m
  safetensors m/m-00002-of-00002.safetensors '{"h.0.w": {"data_offsets": [0, 64]}, "__metadata__": {"head.w": "h.0.w", "format": "pt"}}' 64
  gate 'model: m/m-00002-of-00002.safetensors' 'map: {"*": k}'
  expect 1 myelin check c.yaml
  says "is one of 2 shards, and m-00001-of-00002.safetensors is not beside it"
  safetensors m/m-00001-of-00002.safetensors '{"h.1.w": {}, "h.2.w": {}, "mask.bias": {}}'
  gate 'model: m' 'layers: [act]' 'map: {}'
  expect 1 myelin check c.yaml --json
  holds "$OUTPUT" '.gates[0] | ([.layers[].name] | sort) == ["act", "h.0", "h.1", "h.2", "head", "mask"] and (.findings | length) == 4'
  expect 1 myelin check c.yaml
  says '3 layers have fewer kernels' 'as "h.*": [...]' "if the tensor 'mask.bias' is only a buffer" "list \"mask\" under 'exempt'"
  gate 'model: m' 'map: {"h.{0..3}": k, head: k}' 'exempt: [mask, maks]'
  expect 1 myelin check c.yaml
  says "stands for layers that the model lacks: h.3" "no layer matches 'maks'" "(1 error)"
  echo '{"layers": [{"name": "h.0", "kernels": ["k"]}, {"name": "act", "kernels": []}]}' >seen.json
  gate 'model: m' 'file: seen.json' 'exempt: ["h.[12]", head, mask]'
  expect 1 myelin check c.yaml
  says "the layer 'act' has 0 kernels" "(1 error)"
  truncate -s -1 m/m-00002-of-00002.safetensors
  echo '{"weight_map": {"h.0.w": "m-00002-of-00002.safetensors"}}' >m/m.safetensors.index.json
  expect 1 myelin check c.yaml
  says "m-00002-of-00002.safetensors: error: is cut short: its tensors need"
  gate 'layers: ["h.*"]' 'map: {"h.*": k}'
  expect 1 myelin check c.yaml
  says "'h.*' is a glob"
}

test_layers_come_from_gguf() {
  word() { number 8 ${#1} && printf %s "$1"; }
  # 64 weights of Q4_0 take 36 bytes.
  tensor() { word "$1" && number 4 1 && number 8 64 && number 4 2 && number 8 "$2"; }
  {
    printf GGUF && number 4 3 && number 8 2 && number 8 1
    word tokens && number 4 9 && number 4 8 && number 8 2 && word a && word bc
    tensor blk.0.attn_q.weight 0 && tensor output.weight 64
  } >m.gguf
  truncate -s %32 m.gguf
  truncate -s +100 m.gguf
  gate 'model: m.gguf' 'map: {"blk.*": k, output: k}'
  expect 0 myelin check c.yaml --json
  holds "$OUTPUT" '.gates[0] | [.layers[].name] == ["blk.0.attn_q", "output"] and .outcome == "not_compared"'
  says "verified nothing about the kernels"
  local cut
  for cut in -1 70; do
    truncate -s $cut m.gguf
    expect 1 myelin check c.yaml
    says "m.gguf: error: is cut short"
  done
}

test_a_trace_is_held_to_a_model_and_to_required_kernels() {
  jq -n 'def span(cat; name; tid; ts; dur): {ph: "X", cat: cat, name: name, pid: 1, tid: tid, ts: ts, dur: dur};
    def range(name; ts; dur): span("user_annotation"; name; 1; ts; dur);
    def run(name; tid; ts): (span("cuda_runtime"; "launch"; tid; ts; 1), span("kernel"; name; 7; 999; 1)) + {args: {correlation: ts}};
    [range("Torch-Compiled Region: 0/0"; 0; 99), range("fc"; 10; 9), run("void ns::gemm<8>(int)"; 1; 11), range("fc"; 30; 9),
     span("python_function"; "nn.Module: Dropout_0"; 1; 50; 9), range("backward"; 100; 50), range("idle"; 200; 50),
     span("cpu_op"; "autograd::engine::evaluate_function: MmBackward0"; 2; 110; 9), run("grad"; 2; 111), run("other"; 3; 210)]' >t.json
  safetensors m.safetensors '{"fc.weight": {}}'
  gate 'model: m.safetensors' 'trace: t.json' 'layers: [backward, "Dropout_*"]' 'exempt: "nn.Module: Dropout_*"' 'require: {fc: ["ns::gemm", "*<8>*"], "back*": grad}'
  expect 0 myelin check c.yaml
  says "'fc' in 1 of 2" "passed (2 layers with kernels, 1 exempt)"
  safetensors m.safetensors '{"fc.weight": {}, "norm.weight": {}}'
  gate 'model: m.safetensors' 'trace: t.json' 'layers: idle' 'require: {fc: ["*gemm*", "flash*"], cf: x}'
  expect 1 myelin check c.yaml
  says "the layer 'norm' has 0 kernels" "the layer 'idle' has 0 kernels" "no kernel matches the required 'flash*' in fc; 'fc' has ns::gemm" \
    "the require key 'cf' matches no layer" "(4 errors)"
  gate 'trace: t.json' 'layers: "Torch*"'
  expect 0 myelin check c.yaml
  says "these ranges are not layers" "ran, with nothing to compare"
}

run_tests "$@"
