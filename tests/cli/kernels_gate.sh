#!/usr/bin/env bash
source "$(dirname "$0")/../lib.sh"
source "$(dirname "$0")/../cuda.bash"

gate() { contract 'gates:' '  g:' '    kind: kernels' "${@/#/    }"; }

# cubin NAME [FLAG...]: from NAME.cu.
cubin() { expect 0 nvcc -cubin -arch=sm_90 "${@:2}" "$1.cu" -o "$1.cubin"; }

both_sides() {
  needs_toolkit
  cp "$SOURCE/tests/programs/kernels.cu" old.cu
  cp old.cu new.cu
  cubin old
  cubin new -DFAULTS -lineinfo
}

test_each_check_finds_its_fault_and_its_mending() { # slow
  both_sides
  expect 1 myelin kernels new.cubin --against old.cubin --json
  same "$(found .findings error)" "fp64 scale; local_memory histogram; occupancy bounded; stub step<8, true>; tensor_cores tile"
  same "$(found .findings warning)" \
    "gone retired; integer_division rows; narrower_loads copy; occupancy unbounded; read_only_loads gather; unrolling total"
  holds "$OUTPUT" 'any(.notes[]; .check == "code_size" and .kernel == "bounded")'
  expect 1 myelin kernels new.cubin --against old.cubin
  says "new.cu:$(grep -n 'void histogram' new.cu | cut -d: -f1): error: histogram uses more local memory for sm_90: 0 -> 96 bytes" \
    "step<8, true> is reduced to a trap or a return" "likewise 1 more instantiation" "write 0.1f for 0.1"
  expect 0 myelin kernels old.cubin --against new.cubin --json
  holds "$OUTPUT" '["local_memory", "fp64", "tensor_cores", "stub", "occupancy", "narrower_loads"] - [.improvements[].check] == []'
  cp "$OUTPUT" mended.gate.json
  expect 0 myelin report mended.gate.json --format html
  says "<td>step&#60;8, true&#62;" '<td class="was">96</td><td><b>0</b></td>' "changed: histogram uses less local memory"
}

test_a_contract_moves_the_line_and_keeps_a_baseline() { # slow
  both_sides
  cp old.cubin lib.cubin
  gate 'files: lib.cubin' 'baseline: kernels.json'
  expect 1 myelin check c.yaml -o results
  says "there is no baseline"
  expect 0 myelin accept results --contract c.yaml
  MYELIN_NVDISASM=/bin/false expect 0 myelin check c.yaml
  says "0 changed, 0 new and 0 gone"
  cp new.cubin lib.cubin
  gate 'files: lib.cubin' 'baseline: kernels.json' 'fail_on: [Narrower_Loads, occupancy]' 'warn_on: [fp64, stub]' 'exclude: tile'
  expect 1 myelin check c.yaml --json
  same "$(found '.gates[0].findings' error)" "local_memory histogram; narrower_loads copy; occupancy bounded"
  echo '    per_kernel: {"unb*": {block_size: 128}, bounded: {dynamic_shared_bytes: 200KiB}}' >>c.yaml
  expect 1 myelin check c.yaml --json
  same "$(found '.gates[0].findings' error)" "local_memory histogram; narrower_loads copy; occupancy unbounded"

  gate 'files: lib.cubin' 'baseline: kernels.json' 'fail_on: code_size'
  expect 1 myelin check c.yaml
  says "error: bounded has more code"

  gate 'files: lib.cubin' 'limits: {registers: 64, local_bytes: 0, min_occupancy: 50%}' 'per_kernel: {unbounded: {limits: {registers: 255}}, "sc?le": {limits: {code_bytes: 16}}}'
  expect 1 myelin check c.yaml --json
  says "bounded uses too many registers" "bounded is under its min_occupancy" "histogram uses too much local memory" "scale has too much code"
  holds "$OUTPUT" '[.gates[0].findings[] | select(.severity == "error")] | length == 5'
  gate 'files: lib.cubin' 'limits: {min_occupancy: 1%}'
  expect 1 myelin check c.yaml
  says "could not be held to min_occupancy" "give it a block_size"
  gate 'files: lib.cubin' 'limits: {min_occupancy: 1%}' 'per_kernel: {"*": {block_size: 64}}'
  expect 0 myelin check c.yaml
  gate 'files: lib.cubin' 'per_kernel: {scael: {limits: {registers: 8}}}'
  expect 1 myelin check c.yaml
  says "'scael' under 'per_kernel' matches no kernel" "did you mean 'scale'"
  gate 'files: lib.cubin' 'exclude: "*"'
  expect 1 myelin check c.yaml
  gate 'files: lib.cubin'
  expect 0 myelin check c.yaml --json
  holds "$OUTPUT" '.gates[0].outcome == "not_compared"'
  MYELIN_STRICT=1 expect 1 myelin check c.yaml
}

test_a_kernel_is_paired_with_its_old_self() { # slow
  needs_toolkit
  template_of old.cu OLD 1
  template_of same.cu NEW 1
  template_of worse.cu NEW 2
  sed 's/\bk\([<(]\)/other\1/' old.cu >renamed.cu
  sed 's/churn<1 \* N>/churn<N + N \/ 4>/' renamed.cu >both.cu
  local name
  for name in old same worse renamed both; do cubin $name; done
  for name in same renamed; do
    MYELIN_NVDISASM=/bin/false expect 0 myelin kernels $name.cubin --against old.cubin --json
    holds "$OUTPUT" '.outcome == "passed" and .findings == [] and all(.kernels[]; .change == "same")'
  done
  expect 1 myelin kernels worse.cubin --against old.cubin
  says ", which was k<24>, uses more local memory"
  expect 1 myelin kernels both.cubin --against old.cubin
  says "other<24>, which was k<24>, uses more local memory"
  MYELIN_NVDISASM=/bin/false expect 1 myelin kernels renamed.cubin --against worse.cubin
  says "false exited with status 1"
}

test_every_kind_of_file_and_architecture_is_read() { # slow
  needs_toolkit
  local flags=(-lineinfo -Xcompiler -fPIC -gencode 'arch=compute_90,code=sm_90' -gencode 'arch=compute_80,code=compute_80')
  scale a/k.cu 0.1f
  scale b/k.cu 0.3f
  expect 0 nvcc -c "${flags[@]}" a/k.cu -o a/k.o
  expect 0 nvcc -c "${flags[@]}" b/k.cu -o b/k.o
  ar qcs old.a a/k.o b/k.o
  scale a/k.cu 0.1
  expect 0 nvcc -c "${flags[@]}" a/k.cu -o a/k.o
  ar qcs new.a a/k.o b/k.o
  cc -shared a/k.o b/k.o -o new.so
  local file
  for file in new.a new.so; do
    expect 1 myelin kernels $file --against old.a
    says "a/k.cu:9: error: scale now computes in double precision for sm_90" "likewise on sm_80" "(1 error)"
  done
  expect 0 myelin kernels new.so --arch sm_90 --json
  same "$(jq -r '.kernels[] | "REG:\(.registers) STACK:\(.stack_bytes) SHARED:\(.shared_bytes)"' "$OUTPUT")" \
    "$(cuobjdump -res-usage new.so | grep -o 'REG.*SHARED:[0-9]*')"
  expect 1 myelin kernels new.so --arch sm_80 --arch sm_86
  says "no kernel is built for sm_80, which has only PTX" "no kernel is built for sm_86"

  expect 0 nvcc -fatbin -arch=sm_90a b/k.cu -o k.fatbin
  expect 0 nvcc -ptx -arch=sm_80 a/k.cu -o k.ptx
  expect 1 myelin kernels k.fatbin --against b/k.o
  says "scale is no longer built for sm_80" "(1 error)"
  expect 1 myelin kernels k.ptx --against k.fatbin --arch sm_90
  says "[fp64]"

  echo 'int main(void) { return 0; }' | cc -xc - -o plain
  head -c "$(($(stat -c %s new.a) - $(stat -c %s b/k.o) - 60))" new.a >member.a
  for file in new.a new.so k.fatbin k.ptx; do head -c "$(($(stat -c %s $file) * 9 / 10))" $file >cut.$file; done
  for file in cut.* member.a; do
    expect 1 myelin kernels b/k.o "$file"
    says "$file:" "cut short"
    expect 1 myelin kernels b/k.o --against "$file"
  done
  touch empty
  expect 1 myelin kernels b/k.o plain empty a/k.cu a
  says "plain: error: holds no CUDA kernel" "empty: error: is empty" "k.cu: error: is no object" "(3 errors)"
  expect 1 myelin kernels b/k.o --against plain
  expect 2 myelin kernels b/k.o --against missing
}

test_relocatable_code_counts_as_it_is_linked() { # slow
  needs_toolkit
  cuda a.cu '__device__ void helper(ARGS);' '__global__ void k(ARGS) { helper(x, y, n); }'
  cuda old.cu '__device__ void helper(ARGS) { *y = *x * 0.1f; }'
  cuda new.cu '__device__ void helper(ARGS) { churn<100>(x, y, n); *y = *x * 0.1; }'
  expect 0 nvcc -rdc=true -arch=sm_90 -c a.cu old.cu new.cu
  expect 0 nvcc -arch=sm_90 -dlink a.o new.o -o linked.o
  ar qcs new.a a.o new.o linked.o
  expect 1 myelin kernels new.a --against a.o --against old.o --json
  holds "$OUTPUT" '(.kernels | length == 1 and .[0].registers > 100 and .[0].old.registers < 40) and any(.findings[]; .check == "fp64")'
  expect 1 myelin kernels a.o
  says "a.o: error: holds relocatable code for sm_90 that does not link by itself"
}

test_without_its_tools_it_skips_and_names_them() {
  touch lib.a
  CUDA_HOME='' CUDA_PATH='' expect 77 env PATH=/nonexistent "$MYELIN" kernels lib.a
  says "cuobjdump and nvdisasm were not found; install cuda-cuobjdump"
  gate 'files: lib.a'
  MYELIN_REQUIRE_GPU=1 CUDA_HOME='' CUDA_PATH='' expect 1 env PATH=/nonexistent "$MYELIN" check c.yaml
  gate 'files: lib.a' 'fail_on: [fp46]'
  expect 2 myelin check c.yaml
  says "c.yaml:6:" "fp64"
  gate 'files: lib.a' 'fail_on: fp64' 'warn_on: fp64'
  expect 2 myelin check c.yaml
  expect 2 myelin kernels lib.a --arch 90
}

run_tests "$@"
