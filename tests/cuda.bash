# shellcheck shell=bash
# What the tests of built kernels share.

needs_toolkit() { needs nvcc && needs cuobjdump && needs nvdisasm; }

needs_hip() { needs clang && needs ld.lld && needs llvm-readelf && needs llvm-objdump; }

# found LIST SEVERITY: the checks and kernels of the last output's findings.
found() { jq -r --arg severity "$2" "[$1[] | select(.severity == \$severity) | .check + \" \" + .kernel] | sort | join(\"; \")" "$OUTPUT"; }

# A device function that keeps N values live.
CHURN='template <int N> __device__ __forceinline__ void churn(const float *x, float *y, int n) {
  float a[N];
  _Pragma("unroll") for (int i = 0; i < N; i++) a[i] = x[i * 32 + threadIdx.x];
  _Pragma("unroll 1") for (int j = 0; j < n; j++)
    _Pragma("unroll") for (int i = 0; i < N; i++) a[i] = a[i] * x[j] + a[(i + 1) % N];
  _Pragma("unroll") for (int i = 0; i < N; i++) y[i * 32 + threadIdx.x] = a[i];
}
#define ARGS const float *x, float *y, int n'

# cuda FILE LINE...
cuda() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "$CHURN" "${@:2}" >"$1"
}

# scale FILE CONSTANT [NAME]: a kernel that computes in the constant's precision.
scale() { cuda "$1" "static __global__ void ${3:-scale}(float *x) { *x = *x * $2 + 1; }" "void run_${1//[^a-z]/_}() { ${3:-scale}<<<1, 1>>>(0); }"; }

# template_of FILE OLD|NEW FACTOR: k<N> becomes k<N, Fused>, and keeps FACTOR times as many values.
template_of() {
  local head='template <int N, bool Fused>' uses=('k<4, false>' 'k<4, true>' 'k<24, false>' 'k<24, true>')
  [[ $2 == NEW ]] || head='template <int N>' uses=('k<24>' 'k<4>')
  cuda "$1" "$head __global__ void __launch_bounds__(1024, 2) k(ARGS) { churn<$3 * N>(x, y, n); }"
  printf 'template __global__ void %s(ARGS);\n' "${uses[@]}" >>"$1"
}
