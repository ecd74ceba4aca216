#!/usr/bin/env bash
# `myelin emulate` on whole programs.
source "$(dirname "$0")/../lib.sh"
source "$(dirname "$0")/../cuda.bash"

compile() { needs_toolkit && expect 0 nvcc -arch=sm_86 -lineinfo "$@"; }

# program NAME LINE...: its main() has 4,096 floats at x, and runs the last line.
program() {
  printf '%s\n' '#include <cassert>' '#include <cstdio>' '#include <cstring>' "${@:2:$#-2}" \
    "int main(int count, char **words) { float *x; cudaMalloc(&x, 16384); ${*: -1} }" >"$1.cu"
  compile -o "$1" "$1.cu" "${flags[@]}"
}
flags=()

# emulate CODE ARGUMENT...: leaves the result in r.json, and its messages for `says`.
emulate() {
  # shellcheck disable=SC2016
  expect "$1" sh -c '"$0" emulate --json "$@" >r.json' "$MYELIN" "${@:2}"
  jq -r '.summary, (.findings[], .notes[]? | "\(.file):\(.line): \(.message)"), .doubts[].detail' r.json >>"$OUTPUT"
}

test_kernels_compute_what_the_host_does() { # slow
  compile -o answers "$SOURCE/tests/programs/emulated_answers.cu" -arch=sm_89
  emulate 0 -- ./answers
  same "$(grep -c ': right' "$OUTPUT")" 13
  holds r.json '.gpu == "RTX4090" and .not_run == [] and all(.kernels[]; .sampled | not)'
  mv r.json first.json
  emulate 0 -- ./answers
  cmp r.json first.json
}

test_unoptimised_and_relocatable_code_computes_the_same() { # slow plain
  needs_toolkit
  expect 0 nvcc -arch=sm_80 -G -rdc=true -o answers "$SOURCE/tests/programs/emulated_answers.cu"
  emulate 0 -- ./answers
  same "$(grep -c ': right' "$OUTPUT")" 13
}

test_slowdowns_fail_with_their_line_and_cause() { # slow
  local pairs=$SOURCE/tests/programs/emulated_pairs.cu name mark words
  compile -o fast "$pairs"
  compile -o slow "$pairs" -DSLOW
  while IFS='|' read -r name mark words; do
    emulate 1 --against ./fast -- ./slow "$name"
    says "$name is predicted to take" "$words"
    [[ -z $mark ]] || says "emulated_pairs.cu:$(grep -n "// $mark" "$pairs" | cut -d: -f1): $name"
    emulate 0 --against ./slow -- ./fast "$name"
    holds r.json '.outcome == "passed" and .findings == [] and (.improvements | length) == 1'
  done <<'END'
uncoalesced|the strided load|each warp now loads 32 sectors, and it was 4
conflicts|the column|now takes 32 wavefronts, and it was 1
doubles|the constants|in double precision, and it was 0
atomics|the one address|263168 atomic operations, and it was 1024
idle||with 2 blocks of 256 threads where it had 1024 of 256
launches||it is now launched 64 times, and it was 1
END
  emulate 0 --against ./fast -- ./slow moved renamed cold
  holds r.json '.outcome == "passed" and .findings == [] and any(.kernels[]; .name == "new_name" and .old.name == "old_name")'
  says "first_part is predicted" "and other kernels take less"
  emulate 0 --gpu "a-100" --against ./fast -- ./slow cold
  holds r.json '.gpu == "A100"'
  expect 2 myelin emulate --gpu a10 -- ./fast cold
  says "--gpu: there is no model of the GPU 'a10'; the models are T4, A100"
}

test_a_contract_holds_each_count() { # slow
  program one '__global__ void k(float *x) { x[threadIdx.x] += 1; }' 'k<<<1, 64>>>(x);'
  program two '__global__ void k(float *x) { x[2 * threadIdx.x] += 1; }' 'k<<<1, 64>>>(x);'
  emulate 0 --against ./one -- ./two
  holds r.json '.kernels[0] | .load_sectors == 16 and .old.load_sectors == 8 and .lines[0].line == 4 and .lines[0].store_sectors == 16'
  contract 'metrics: {load_sectors: {relative: 0%}}'
  emulate 1 --contract c.yaml --against ./one -- ./two
  says "two.cu:4: load_sectors of k is 16, and it was 8; its budget is 0%"
  emulate 0 --contract c.yaml --against ./two -- ./one
  contract 'cases: {k: {metrics: {store_sectors: {ceiling: 8}}}}'
  emulate 0 --contract c.yaml --strict -- ./one
  holds r.json '.outcome == "passed"'
  emulate 1 --contract c.yaml -- ./two
  says "16, over its ceiling of 8"
  contract 'cases: {kk: {metrics: {atomics: {ceiling: 0}}}}'
  emulate 1 --contract c.yaml -- ./one
  says "'kk' matches no case"
  contract 'metrics: {load_sector: {ceiling: 0}}'
  expect 2 myelin emulate --contract c.yaml -- ./one
  says "c.yaml:2" "did you mean 'load_sectors'"
  emulate 1 --strict -- ./one
  says "a strict run must compare"
}

test_faults_are_errors_with_their_line() { # slow
  local name words
  program faulty '__global__ void past(float *x) { x[4090 + threadIdx.x] = 1; }' \
    '__global__ void tile(float *x) { __shared__ float s[8]; s[threadIdx.x] = x[0]; __syncthreads(); x[1] = s[1]; }' \
    '__global__ void spins(volatile float *x) { while (x[1] == 0); }' \
    '__global__ void checks(float *x) { assert(threadIdx.x < 3); }' \
    '__global__ void odd(float *x) { *(float2 *)(x + 1) = {1, 2}; }' \
    'static float host[8192]; char c = *words[1]; if (c == 102) cudaFree(x);
     (c == 116 ? tile : c == 115 ? (void (*)(float *))spins : c == 99 ? checks : c == 111 ? odd : past)<<<1, 32>>>(c == 104 ? host : x);'
  while IFS='|' read -r name words; do
    emulate 1 -- ./faulty "$name"
    says "$words"
  done <<'END'
past|faulty.cu:4: past writes 4 bytes out of bounds, at offset 16384 of an allocation of 16384 bytes, in thread (6, 0, 0)
freed|in device memory that is freed
host|at an address that is not the device's
tile|faulty.cu:5: tile writes 4 bytes out of bounds, at offset 32 of its 32 bytes of shared memory
spins|faulty.cu:6: spins spins: it waits for a value that no thread writes
checks|faulty.cu:7: checks fails the assertion `threadIdx.x < 3`, in thread (3, 0, 0)
odd|faulty.cu:8: odd writes 8 bytes that are not aligned
END
}

test_what_did_not_run_is_named_and_a_doubt_if_it_changed() { # slow
  local good='__global__ void good(float *x) { *x = 1; }' side
  for side in 1 2; do
    echo "__global__ void sealed(float *x) { *x = $side; } void seal(float *x) { sealed<<<1, 1>>>(x); }" >sealed.cu
    needs_toolkit && expect 0 nvcc -c -gencode arch=compute_86,code=sm_86 sealed.cu
    flags=(sealed.o)
    program "p$side" "$good" 'void seal(float *);' '__global__ void rare() { asm volatile("pmevent 1;"); }' \
      'good<<<1, 1>>>(x); seal(x); rare<<<1, 1>>>(); cudaGraph_t g; puts(cudaGetErrorName(cudaGraphCreate(&g, 0)));'
  done
  cp p1 copy
  emulate 0 --strict --against ./copy -- ./p1
  says cudaErrorNotSupported "sealed did not run (1 time): it has no PTX" "p1.cu:6: rare did not run" "reaches \`pmevent\`" \
    "cudaGraphCreate did not run (1 time): the emulator lacks this call; it is as in the base"
  emulate 2 --strict --against ./p1 -- ./p2
  holds r.json '[.doubts[] | [.kind, .detail[:6]]] == [["not_run", "sealed"]]'
  flags=()
  program refused "$good" 'good<<<1, 2048>>>(x);'
  emulate 1 -- ./refused
  says "refused ran no kernel" "a GPU refuses a grid or a block of that size"
  emulate 1 -- true
  says "it never reached the emulator"
}

test_products_of_cublas_are_computed_and_named() { # slow
  needs_toolkit
  [[ -e $(dirname "$(realpath "$(command -v nvcc)")")/../include/cublas_v2.h ]] || exit 77
  flags=(-lcublas)
  program blas '#include <cublas_v2.h>' '__global__ void fill(float *x) { x[threadIdx.x] = threadIdx.x; }' \
    'cublasHandle_t h; float one = 1, zero = 0, got[4]; fill<<<1, 12>>>(x); if (cublasCreate(&h)) return 1;
     cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 3, &one, x, 2, x + 6, 2, &zero, x + 16, 2);
     cudaMemcpy(got, x + 16, 16, cudaMemcpyDefault); cublasSscal(h, 4, &one, x, 1); fill<<<1, 1>>>(x);
     printf("%g %g %g %g\n", got[0], got[1], got[2], got[3]);'
  emulate 0 -- ./blas
  says "56 80 62 89" "cublasSgemm_v2 did not run" "cublasSscal_v2 did not run"
  holds r.json '.outcome == "unproven" and .kernels[0].sampled'
}

test_a_program_that_links_nvml_starts_with_the_toolkits_stub() { # slow
  needs_toolkit
  mkdir -p toolkit/lib64/stubs
  echo 'int puts(const char *); int nvmlInit_v2(void) { puts("no driver"); return 9; }' >stub.c
  cc -shared -fPIC -falign-functions=32 -Wl,-soname,libnvidia-ml.so.1 stub.c -o toolkit/lib64/stubs/libnvidia-ml.so
  flags=(-Ltoolkit/lib64/stubs -lnvidia-ml)
  program p 'extern "C" int nvmlInit_v2(void);' '__global__ void fill(float *x) { x[threadIdx.x] = 1; }' \
    'if (nvmlInit_v2()) return 1; fill<<<1, 32>>>(x);'
  CUDA_HOME=$PWD/toolkit emulate 0 -- ./p
  holds r.json '.kernels[0] | .store_sectors == 4 and (.sampled | not)'
}

test_beyond_the_limit_blocks_are_sampled_and_counts_marked() { # slow
  program p '__global__ void early(float *x) { *x = 0; }' \
    '__global__ void large(float *x) { atomicAdd(x + threadIdx.x, 1); }' '__global__ void late(float *x) { if (*x > 5000) x[1] = 0; }' \
    'early<<<1, 1>>>(x); large<<<10000, 64>>>(x); late<<<1, 1>>>(x); float got; cudaMemcpy(&got, x, 4, cudaMemcpyDeviceToHost);
     return count > 1 && got != 10000;'
  emulate 0 -- ./p check
  holds r.json '[.kernels[].sampled] == [false, false, false] and .kernels[1].atomics == 640000'
  emulate 0 --instruction-limit 1000 -- ./p
  holds r.json '[.kernels[].sampled] == [false, true, true] and .kernels[1].atomics == 640000'
  emulate 1 --instruction-limit 1000 -- ./p check
  says "p exited with status 1; beyond run.instruction_limit blocks were left out"
  contract 'metrics: {atomics: {ceiling: 1000000}}' 'run: {instruction_limit: 1000}'
  emulate 2 --strict --contract c.yaml -- ./p
  says "the counts of large are not exact"
}

test_a_repeated_launch_gives_what_running_it_would() { # slow
  program p '__global__ void set(float *x, float *by) { x[threadIdx.x] = *by; }' '__global__ void add(float *x) { x[threadIdx.x] += 1; }' \
    'float *by, *y; cudaMallocManaged(&by, 4); cudaMallocManaged(&y, 4096);
     for (int i = 0; i < 30; i++) { *by = i / 10; set<<<1, 1024>>>(y, by); add<<<1, 1024>>>(y); cudaDeviceSynchronize();
       if (y[1023] != i / 10 + 1) return 1; }'
  emulate 0 -- ./p
  holds r.json '[.kernels[] | .launches, .store_sectors, .sampled] == [30, 3840, false, 30, 3840, false]'
  # It would take more than this to run them all.
  emulate 0 --instruction-limit 8000 -- ./p
  holds r.json 'all(.kernels[]; .sampled | not)'
}

test_every_way_to_link_the_runtime_and_to_start_a_program() { # slow
  local lines=('extern "C" int cudaOwn(int v) { return v + 1; }' '__global__ void k() { printf("%s %d %.1f|%5ld\n", "from", threadIdx.x, 0.5, -2L); }'
    'k<<<1, 2>>>(); return cudaOwn(-1);')
  program static "${lines[@]}"
  flags=(-cudart shared --default-stream per-thread -Xlinker -s)
  program shared "${lines[@]}"
  LD_LIBRARY_PATH=$(dirname "$(realpath "$(command -v nvcc)")")/../lib64 expect 0 myelin emulate -- sh -c './static && ./shared'
  says "from 0 0.5| -2 from 1 0.5| -2 from 0" "1 kernel in 2 launches"
  # A library's constructors run before the program's.
  compile -shared -Xcompiler -fPIC -Dmain=inner -gencode arch=compute_75,code=compute_75 static.cu -o libinner.so
  echo 'int inner(int, char **); int main() { return inner(0, 0); }' >outer.cpp
  expect 0 c++ outer.cpp -o outer -L. -linner "-Wl,-rpath,\$ORIGIN"
  emulate 0 -- ./outer
  holds r.json '.kernels[0].registers > 0'
  strip static
  emulate 1 -- ./static
  says "ran no kernel" "don't strip it"
  MYELIN_CUOBJDUMP='' PATH=/nowhere CUDA_HOME=/nowhere expect 77 "$MYELIN" emulate -- ./shared
}

run_tests "$@"
