# shellcheck shell=bash
# The emulator's speed and memory, and how far its counts are from those that a real GPU made. These are in
# the sample reports of Nsight Compute, which are NVIDIA's, so set NSIGHT to the folder that has its extras/.
command -v nvcc >/dev/null || return 0
"$SOURCE/ci/setup" test
export LD_LIBRARY_PATH
LD_LIBRARY_PATH=$(dirname "$(realpath "$(command -v nvcc)")")/../lib64

cat >work.cu <<'END'
#include <cuda_fp16.h>
#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
constexpr int N = 768;
__global__ void plain(float *a, float *b, float *c) {
  int row = blockIdx.y * 32 + threadIdx.y, column = blockIdx.x * 32 + threadIdx.x; float sum = 0;
  for (int k = 0; k < N; k++) sum += a[row * N + k] * b[k * N + column];
  c[row * N + column] = sum;
}
__global__ void tiled(float *a, float *b, float *c) {
  __shared__ float left[32][32], right[32][32];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y, column = blockIdx.x * 32 + x; float sum = 0;
  for (int at = 0; at < N; at += 32) {
    left[y][x] = a[row * N + at + x], right[y][x] = b[(at + y) * N + column];
    __syncthreads();
    for (int k = 0; k < 32; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * N + column] = sum;
}
__global__ void gelu(__half *x) {
  int i = blockIdx.x * 256 + threadIdx.x; float v = float(x[i]) + i % 64 / 16.f;
  x[i] = 0.5f * v * (1 + tanhf(0.8f * (v + 0.045f * v * v * v)));
}
int main(int, char **words) {
  float *x; cudaMalloc(&x, 64 << 20);
  if (*words[1] == 'g') gelu<<<1 << 17, 256>>>((__half *)x);
  else if (*words[1] != 's') (*words[1] == 'p' ? plain : tiled)<<<dim3(N / 32, N / 32), dim3(32, 32)>>>(x, x + N * N, x + 2 * N * N);
  else {
    thrust::device_ptr<unsigned> keys((unsigned *)x);
    thrust::tabulate(keys, keys + (1 << 22), [] __device__(unsigned i) { return i * 2654435761u; });
    thrust::sort(keys, keys + (1 << 22));
  }
}
END
nvcc -arch=sm_86 --extended-lambda work.cu -o work
heading myelin Target
for work in plain tiled gelu sort; do
  took=$(seconds "$MYELIN" emulate --json -- ./work $work)
  speed=$(jq "([.kernels[].warp_instructions] | add) / $took / 1e6" output)
  row "$work, in $(peak_mib "$MYELIN" emulate -- ./work $work | cut -d. -f1) MiB with 64 on the device" "$speed" 10 "M/s" "at least 1"
done

[[ -d ${NSIGHT-}/extras ]] || return 0
heading myelin 'RTX A4500'
while read -r sample report arguments; do
  [[ -e $sample ]] || nvcc -arch=sm_86 "$NSIGHT/extras/samples/$sample/$sample.cu" -o "$sample"
  # shellcheck disable=SC2086
  "$MYELIN" emulate --json -- "./$sample" $arguments >ours.json 2>/dev/null
  while read -r count metric; do
    real=$(PYTHONPATH=$NSIGHT/extras/python python3 -c 'import sys, ncu_report
found = ncu_report.load_report(sys.argv[1]).range_by_idx(0).action_by_idx(0)
print(sum(int(found.metric_by_name(name).value()) for name in sys.argv[2].split("+")))' "$NSIGHT/extras/samples/$sample/$report.ncu-rep" "$metric")
    ((real == 0)) || row "$count of $report" "$(jq ".kernels[0].$count" ours.json)" "$real" "" "within 1%"
  done <<'END'
load_sectors l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum
store_sectors l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum
shared_wavefronts l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum+l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum
END
done <<'END'
instructionMix sobelDouble 1 1024 1024
instructionMix sobelFloat 2 1024 1024
sharedBankConflicts transposeCoalesced 1 8192
sharedBankConflicts transposeNoBankConflicts 2 8192
uncoalescedGlobalAccesses addConstDouble3 0
uncoalescedGlobalAccesses addConstDouble 1
END
