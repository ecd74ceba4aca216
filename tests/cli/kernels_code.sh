#!/usr/bin/env bash
# What the kernels gate sees in loops, in cold code and between the lanes of a warp.
source "$(dirname "$0")/../lib.sh"
source "$(dirname "$0")/../cuda.bash"

both_sides() {
  needs_toolkit
  expect 0 nvcc -cubin -arch="$1" "$SOURCE/tests/programs/kernel_loops.cu" -o old.cubin
  expect 0 nvcc -cubin -arch="$1" "$SOURCE/tests/programs/kernel_loops.cu" -o new.cubin -DFAULTS
}

test_faults_are_found_where_they_run_and_nowhere_else() { # slow
  local arch
  for arch in sm_86 sm_120; do
    both_sides $arch
    expect 1 myelin kernels new.cubin --against old.cubin --json
    same "$(found .findings error)" "fp64 caller; fp64 decay; local_memory chatty; tensor_cores dots"
    same "$(found .findings warning)" "async_copies fetch; atomics add_up; bank_conflict turn; fma series;\
 integer_division wrap; narrower_stores fill; shuffles largest; uncoalesced columns"
    holds "$OUTPUT" 'any(.notes[]; .check == "occupancy" and (.message | test("^tiles .*more work on each load")))'
    cp "$OUTPUT" worse.gate.json
    expect 0 myelin kernels old.cubin --against new.cubin --json
    same "$(found .findings warning)" ""
  done
  holds worse.gate.json '.code[] | select(.kernel == "decay") | any(.new[]; test("^D(FMA|MUL)")) and all(.old[]; test("DMUL|EXIT") | not)'
  expect 0 myelin report worse.gate.json --format html
  says "<small>Old</small>" "<b>D" "changed: tiles loses occupancy"
  never_says improved
}

# The shell works out the same index for each lane, with the same operators.
test_bank_conflicts_agree_with_arithmetic_for_random_indices() { # slow
  needs_toolkit
  local operators=('*' + ^ '&' '|' '<<' '>>' / % '*') number index step operator t wanted=() arch
  RANDOM=7
  for ((number = 0; number < 60; number++)); do
    index=t
    for step in 1 2 3; do
      operator=${operators[RANDOM % 10]}
      case $operator in
        '<<' | '>>') index="($index $operator $((RANDOM % 4)))" ;;
        + | ^) index="($index $operator (t >> $((RANDOM % 4)) << $((RANDOM % 6))))" ;;
        *) index="($index $operator $((1 + RANDOM % (12 * step))))" ;;
      esac
    done
    echo "extern \"C\" __global__ void k$number(float *x) { extern __shared__ float s[]; unsigned t = threadIdx.x; x[t] = s[$index]; }"
    wanted+=("$(for t in {0..31}; do echo $((${index//t/$t})); done | sort -nu |
      awk 'NR == 1 { first = $1 } { if (++uses[($1 - first) % 32] > most) most++ } END { print most }')")
  done >k.cu
  contract 'gates: {g: {kind: kernels, files: k.cubin, baseline: none.json}}'
  for arch in sm_80 sm_100; do
    expect 0 nvcc -cubin -arch=$arch k.cu
    expect 1 myelin check c.yaml --json
    holds "$OUTPUT" "[.gates[0].kernels[] | select(.facts.shared_known) | .facts.worst_shared_cost == [$(IFS=, && echo "${wanted[*]}")][.name[1:] | tonumber]] | all and length > 45"
    holds "$OUTPUT" '[.gates[0].kernels[].facts.worst_shared_cost] | unique | length > 4'
  done
}

test_a_check_that_cannot_run_is_a_doubt() { # slow
  both_sides sm_86
  printf '%s\n' '#!/bin/sh' "echo \"nvdisasm fatal   : Cannot decode architecture 'SM86'\" >&2; exit 1" >refusing
  chmod +x refusing
  MYELIN_NVDISASM=$PWD/refusing expect 1 myelin kernels new.cubin --against old.cubin
  says "chatty uses more local memory" "not_run" "this nvdisasm can't read sm_86"

  scale k.cu 0.1f
  expect 0 nvcc -cubin -arch=sm_86 k.cu
  contract 'gates: {g: {kind: kernels, files: k.cubin, baseline: kernels.json}}'
  expect 1 myelin check c.yaml -o results
  expect 0 myelin accept results --contract c.yaml
  # As release 0.2 recorded it.
  jq '.kernels[] |= (del(.ptx_targets) | .facts |= {instructions, loads, load_bytes, effects, arithmetic})' kernels.json >old.json
  mv old.json kernels.json
  MYELIN_STRICT=1 expect 0 myelin check c.yaml
  scale k.cu 0.3f
  expect 0 nvcc -cubin -arch=sm_86 k.cu
  MYELIN_STRICT=1 expect 2 myelin check c.yaml
  says "its baseline lacks what the newer checks need"
  scale k.cu 0.3
  expect 0 nvcc -cubin -arch=sm_86 k.cu
  expect 1 myelin check c.yaml
  says "[fp64]"
}

test_every_gpu_that_loses_its_code_is_named() { # slow
  needs_toolkit
  scale k.cu 0.1f
  scale other.cu 0.1f other
  local name
  for name in 90:sm_90,compute_90 90:sm_90 90a:sm_90a,compute_90a 100f:sm_100f 100a:sm_100a 100:sm_100,compute_100; do
    expect 0 nvcc -c -gencode "arch=compute_${name%:*},code=[${name#*:}]" k.cu -o "${name#*:}.o"
  done
  for name in sm_90.o sm_90a,compute_90a.o; do
    expect 1 myelin kernels $name --against sm_90,compute_90.o
    says "scale has no code left for sm_100, sm_103" "and later GPUs" "[architecture]"
    expect 0 myelin kernels sm_90,compute_90.o --against $name
  done
  expect 0 myelin kernels sm_90.o --against sm_90,compute_90.o --arch sm_90
  expect 0 myelin kernels sm_90.o sm_100,compute_100.o --against sm_90,compute_90.o
  expect 1 myelin kernels sm_100a.o --against sm_100f.o
  says "no code left for sm_103"
  expect 0 nvcc -c -arch=sm_90 other.cu
  ar qcs old.a other.o sm_90,compute_90.o
  ar qcs new.a other.o sm_90.o
  expect 1 myelin kernels new.a --against old.a --json
  same "$(found .findings error)" "architecture scale"
  never_says likewise
}

test_lost_instantiations_are_counted() { # slow
  needs_toolkit
  template_of old.cu NEW 1
  template_of new.cu OLD 1
  expect 0 nvcc -cubin -arch=sm_90 old.cu new.cu
  expect 0 myelin kernels new.cubin --against old.cubin
  says "0 new and 2 gone" "[gone]"
}

run_tests "$@"
