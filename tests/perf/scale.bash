# shellcheck shell=bash
# Time and memory at the usual size and at ten times that. Each make_* takes a factor, writes its
# input and sets `command`.
source "$SOURCE/tests/oversize.bash"

make_run() {
  echo "{version: 1, run: {samples: 8, processes: 1}, cases: {described: {dims: {n: [$(seq -s, 100)], rate: [$(seq -s, $((10 * $1)))]}}}}" >c.yaml
  command=(run --contract c.yaml --filter described -o "run-$1" -- "$PROGRAMS/steady")
}

make_compare_with_a_rule_for_each_case() {
  jq '{version: 1, cases: (.cases | map({(.name): {ceiling: "1s"}}) | add)}' -c "run-$1.manifest.json" >c.yaml
  command=(compare "run-$1.manifest.json" "run-$1.manifest.json" --contract c.yaml -o "run-$1")
}

make_report() { command=(report "run-$1.comparison.json" --format html); }

make_ptx() {
  awk -v count=$((1030 * $1)) 'BEGIN {
    print ".version 8.0\n.target sm_90"
    for (k = 0; k < count; k++) {
      printf ".visible .entry _ZN5space7k%06dEv()\n{\n\t.reg .pred %%p<2>;\n\t.reg .f32 %%f<999>;\n", k
      for (i = 0; i < 163; i++) printf "\tfma.rn.f32 %%f%d, %%f%d, %%f1, %%f2;\n\t@%%p1 bra $L_%d;\n$L_%d:\n", i + 1, i, i, i
      print "\tret;\n}"
    } }' >input
  one_gate 'kind: ptx, files: input, arch: sm_90, assembler: off'
  command=(check c.yaml --output .)
}

make_trace() {
  awk -v count=$((48500 * $1)) -v layers=$((1000 * $1)) 'BEGIN {
    printf "{\"deviceProperties\": [{\"id\": 0, \"computeMajor\": 9, \"computeMinor\": 0}], \"traceEvents\": [{}"
    for (i = 0; i < count; i++) {
      printf ",\n{\"ph\": \"X\", \"cat\": \"user_annotation\", \"name\": \"block.%d\", \"pid\": 1, \"tid\": 1, \"ts\": %d, \"dur\": 5}", i % layers, 10 * i
      printf ",\n{\"ph\": \"X\", \"cat\": \"cuda_runtime\", \"name\": \"cudaLaunchKernel\", \"pid\": 1, \"tid\": 1, \"ts\": %d, \"args\": {\"correlation\": %d}}", 10 * i + 1, i
      printf ",\n{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"gemv%d\", \"ts\": %d, \"args\": {\"correlation\": %d, \"device\": 0, ", i % 3, 10 * i + 9, i
      printf "\"block\": [256, 1, 1], \"registers per thread\": 32, \"shared memory\": 0}}"
    }
    print "]}" }' >input
  one_gate "kind: layer_kernels, trace: input, layers: 'block.{0..$((1000 * $1 - 1))}'"
  command=(check c.yaml --output .)
}

make_map() {
  local last=$((5000 * $1 - 1))
  one_gate "kind: layer_kernels, layers: 'b.{0..$last}.{mlp,drop}', map: {'b.{0..$last}.mlp': k}, exempt: 'b.{0..$last}.drop'"
  command=(check c.yaml --output .)
}

heading "Ten times" Usual
for job in run compare_with_a_rule_for_each_case report ptx trace map; do
  for factor in 1 10; do
    rm -f input
    "make_$job" $factor
    for _ in {1..3}; do seconds "$MYELIN" "${command[@]}"; done | median >$factor.seconds
    peak_mib "$MYELIN" "${command[@]}" >$factor.mib
  done
  what=${job//_/ }
  [[ ! -e input ]] || what+=" of $(($(wc -c <input) / 1000000)) MB"
  row "Time: $what" "$(<10.seconds)" "$(<1.seconds)" s "at most 12"
  row "Memory: $what" "$(<10.mib)" "$(<1.mib)" MiB "at most 12"
done
