#!/usr/bin/env bash
source "$(dirname "$0")/../lib.sh"
source "$(dirname "$0")/../cuda.bash"

gate() { contract 'gates:' '  g:' '    kind: ptx' '    files: "*.ptx"' "${@/#/    }"; }

# kernel NAME VALUES [DIRECTIVE]: holds that many values live at once.
kernel() {
  local i
  echo ".visible .entry $1(.param .u64 p) ${3-} { .reg .b32 %r<$2>; .reg .b64 a; ld.param.u64 a, [p];"
  for ((i = 0; i < $2; i++)); do echo "ld.volatile.global.b32 %r$i, [a+$((4 * i))];"; done
  for ((i = $2 - 1; i >= 0; i--)); do echo "st.volatile.global.b32 [a+$((4 * i))], %r$i;"; done
  echo 'ret; }'
}

module() { printf '.version %s\n.target %s\n.address_size 64\n' "${2:-8.0}" "${1:-sm_90}"; }

record() {
  myelin check c.yaml -o results >/dev/null || true
  expect 0 myelin accept results --contract c.yaml
}

without_ptxas() { PATH=/nonexistent CUDA_HOME='' CUDA_PATH='' "$MYELIN" "$@"; }

test_the_built_in_check_needs_no_toolkit() {
  { module sm_80 && kernel k 2; } >a.ptx
  gate 'arch: sm_90'
  expect 1 without_ptxas check c.yaml
  says "a.ptx:2: error: the target is sm_80, not sm_90"
  gate 'arch: sm_90' 'target: compatible' 'kernels: [k]'
  expect 0 without_ptxas check c.yaml --json
  holds "$OUTPUT" '.gates[0] | .status == "pass" and .check == "built-in" and .kernels[0].registers == null'
  gate 'arch: sm_80' 'kernels: [kk]'
  expect 1 without_ptxas check c.yaml
  says "c.yaml:7:14: error: no kernel matches 'kk'"
}

test_what_needs_ptxas_skips_or_fails_without_it() {
  { module && kernel k 2; } >a.ptx
  gate 'arch: sm_90' 'limits: {registers: 64}'
  expect 77 without_ptxas check c.yaml
  says "ptxas was not found"
  MYELIN_REQUIRE_GPU=1 expect 1 without_ptxas check c.yaml
  gate 'arch: sm_90' 'assembler: required'
  expect 1 without_ptxas check c.yaml
  gate 'arch: sm_90' 'assembler: off' 'limits: {registers: 64}'
  expect 2 myelin check c.yaml
}

test_nothing_to_check_is_a_failure() {
  gate 'arch: sm_90'
  expect 1 myelin check c.yaml
  says "*.ptx: error: cannot read"
  : >a.ptx
  expect 1 myelin check c.yaml
  module >a.ptx
  expect 1 without_ptxas check c.yaml
  says "no .entry or .func"
  truncate -s 257M a.ptx
  expect 2 myelin check c.yaml
  says "limit of 256 MiB"
  # shellcheck disable=SC2016
  contract 'gates: {g: {kind: ptx, arch: sm_90, files: "${PTX}"}}'
  expect 1 myelin check c.yaml -D PTX=
  expect 77 myelin check c.yaml -D PTX=MYELIN-NO-TOOLKIT
  expect 2 myelin check c.yaml
  expect 0 myelin check c.yaml --list
  expect 2 myelin check c.yaml other
  contract
  expect 2 myelin check c.yaml
}

test_ptxas_has_the_last_word() {
  needs ptxas
  expect 0 ptxas -arch sm_80 -o out "$SOURCE/tests/programs/odd.ptx"
  { module && echo '.entry k() {' && echo 'frobnicate; }'; } >a.ptx
  gate 'arch: sm_90'
  expect 1 myelin check c.yaml
  says "a.ptx:5: error: ptxas:"
  { module sm_90 99.0 && kernel k 2; } >a.ptx
  expect 0 myelin check c.yaml
  says "warning: only the built-in check ran" "does not know the file's version"
  gate 'arch: sm_90' 'assembler: required'
  expect 1 myelin check c.yaml
  { module && echo '.extern .func f(); .entry k() { call f, (); }'; } >a.ptx
  expect 0 myelin check c.yaml
  says "relocatable"
}

test_each_limit_names_the_kernel_and_both_figures() {
  needs ptxas
  { module && kernel wide 100 && kernel spills 100 '.maxnreg 32' && kernel small 2; } >a.ptx
  gate 'arch: sm_90' 'limits: {registers: 64, spill_bytes: 0, min_occupancy: 50%}'
  expect 1 myelin check c.yaml
  says "a.ptx:4: error: wide uses too many registers for sm_90: 1" "over the limit of 64" "spills spills too much" \
    "wide is under its min_occupancy of 50% for sm_90: 25% occupancy"
  gate 'arch: sm_90' 'limits: {registers: 64, spill_bytes: 0}' 'exclude: [wide, "spi*"]'
  expect 0 myelin check c.yaml
  gate 'arch: sm_90' 'limits: {registers: 64}' 'exclude: "*"'
  expect 1 myelin check c.yaml
  expect 0 myelin ptx a.ptx --json
  holds "$OUTPUT" '[.kernels[] | .spill_bytes > 0] == [false, true, false] and .kernels[2].occupancy == 1'
}

test_a_baseline_catches_spills_lost_occupancy_and_lost_kernels() {
  needs ptxas
  { module && kernel _Z1kPf 4 && kernel j 4; } >a.ptx
  gate 'arch: sm_90' 'baseline: kept/sm_90.gate.json'
  expect 1 myelin check c.yaml --output results
  says "there is no baseline" "myelin accept"
  expect 0 myelin accept results --contract c.yaml
  { module && kernel _Z1kPi 4 && kernel j 4 && kernel new 100; } >a.ptx
  expect 0 myelin check c.yaml
  { module && kernel _Z1kPf 100 '.maxnreg 32' && kernel j 100; } >a.ptx
  expect 1 myelin check c.yaml
  says "k uses more local memory for sm_90: 0 ->" "bytes of spill" "j loses occupancy for sm_90: 100 -> 25%" "record a new baseline"
  { module && kernel j 4; } >a.ptx
  expect 1 myelin check c.yaml
  says "k is gone"
  head -c 150 a.ptx >cut.ptx
  expect 1 myelin check c.yaml --output results
  expect 2 myelin accept results --contract c.yaml
  expect 0 myelin report results
  says "gate.g: failed" "cut short"
}

test_a_baseline_tells_namesakes_by_their_files_and_follows_new_arguments() {
  needs ptxas
  gate 'arch: sm_90' 'baseline: old.json'
  { module && kernel k 4 && kernel _Z1tILi4EEvPf 4; } >b.ptx
  { module && kernel k 100; } >c.ptx
  record
  { module && kernel k 4; } >a.ptx
  { module && kernel k 4 && kernel _Z1tILi8EEvPf 4; } >b.ptx
  expect 0 myelin check c.yaml
  { module && kernel k 100 && kernel _Z1tILi8EEvPf 100; } >b.ptx
  expect 1 myelin check c.yaml
  says "b.ptx:4: error: k loses occupancy" "t<8>, which was t<4>, loses occupancy" "(2 errors)"
  rm a.ptx c.ptx
  { module && kernel k 4 && kernel _Z1tILi4EEvPf 4; } >b.ptx
  expect 1 myelin check c.yaml
  says "k is gone" "(1 error)"
}

test_only_a_declared_block_size_can_cost_occupancy() {
  needs ptxas
  gate 'arch: sm_90' 'baseline: old.json'
  { module && kernel k 4 && kernel j 4 '.reqntid 256'; } >a.ptx
  record
  gate 'arch: sm_90' 'baseline: old.json' 'block_size: 32'
  expect 0 myelin check c.yaml
  { module && kernel k 4 '.reqntid 32' && kernel j 4 '.reqntid 32'; } >a.ptx
  expect 1 myelin check c.yaml
  says "j loses occupancy for sm_90: 100 -> 50% at 32 threads" "(1 error)"
  { module && kernel k 100 '.reqntid 1024 .maxnreg 128'; } >a.ptx
  gate 'arch: sm_90'
  expect 1 myelin check c.yaml
  says "k can't be launched"
  { module && kernel k 100; } >a.ptx
  gate 'arch: sm_90' 'block_size: 1024'
  expect 0 myelin check c.yaml
}

test_a_limit_that_cannot_be_checked_fails() {
  # shellcheck disable=SC2016
  printf '%s\n' '#!/bin/sh' 'printf "%s\n" "$PTXAS_SAYS"' | install /dev/stdin ptxas
  export MYELIN_PTXAS=$PWD/ptxas PTXAS_SAYS="ptxas info : Compiling entry function 'k' for 'sm_990'"
  { module sm_990 && kernel k 4; } >a.ptx
  gate 'arch: sm_990' 'limits: {registers: 64}'
  expect 1 myelin check c.yaml
  says "no bound is known"
  PTXAS_SAYS+=$'\nptxas info : Used 8 registers'
  expect 0 myelin check c.yaml
  gate 'arch: sm_990' 'limits: {min_occupancy: 1%}'
  expect 1 myelin check c.yaml
  says "k could not be held to min_occupancy" "does not know that architecture"
}

test_a_device_function_is_held_only_to_its_spills_and_stack() {
  needs ptxas
  local caller='.visible .entry k(.param .u64 q) .maxnreg 32 { .reg .b64 a; .param .u64 x; ld.param.u64 a, [q]; st.param.u64 [x], a; call f, (x); ret; }'
  { module && kernel f 100 .noinline | sed 's/.entry/.func/; s/.noinline//' && echo "$caller"; } >a.ptx
  echo -G >a.ptx.command
  gate 'arch: sm_90' 'limits: {registers: 255, shared_bytes: 0, min_occupancy: 1%}' 'baseline: old.json'
  record
  expect 0 myelin check c.yaml --json
  holds "$OUTPUT" '[.gates[0].kernels[].entry] == [false, true]'
  gate 'arch: sm_90' 'limits: {spill_bytes: 0}'
  expect 1 myelin check c.yaml
  says "f spills too much"
  { module && kernel k 2; } >a.ptx
  gate 'arch: sm_90' 'baseline: old.json'
  expect 0 myelin check c.yaml
}

test_a_baseline_follows_templates_bounds_and_local_memory() { # slow
  needs nvcc
  compile() { expect 0 nvcc -ptx -arch=sm_90 k.cu "$@"; }
  gate 'arch: sm_90' 'baseline: old.json'
  template_of k.cu OLD 1
  echo '__global__ void plain(float *x) { *x = 1; }' >>k.cu
  compile && record
  template_of k.cu NEW 1
  echo '__global__ void __launch_bounds__(32) plain(float *x) { *x = 1; }' >>k.cu
  compile
  expect 0 myelin check c.yaml
  sed -i 's/churn<1/churn<2/' k.cu
  compile
  expect 1 myelin check c.yaml
  says "k<24" "uses more local memory for sm_90: 0 ->"

  cuda k.cu '__global__ void k(ARGS) { float a[24]; for (int i = 0; i < 24; i++) a[i] = x[i];' 'for (int j = 0; j < n; j++) a[AT] += 1;' 'for (int i = 0; i < 24; i++) y[i] = a[i]; }'
  compile -DAT=3 && record
  compile '-DAT=(int)x[j]'
  expect 1 myelin check c.yaml
  says "more local memory for sm_90: 0 -> 96 bytes"
  gate 'arch: sm_90' 'limits: {spill_bytes: 0, local_bytes: 64}'
  expect 1 myelin check c.yaml
  says "too much local memory for sm_90: 96 bytes, over the limit of 64" "(1 error)"
}

run_tests "$@"
