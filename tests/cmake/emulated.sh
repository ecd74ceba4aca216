#!/usr/bin/env bash
# myelin_add_emulated.
source "$(dirname "$0")/consumer.bash"
source "$(dirname "$0")/../cuda.bash"
CLOCK=real
export CUDAARCHS=86
result=build/myelin-results/copy.emulated.gate.json

gates() { expect "$1" ctest --test-dir build -L gate --no-tests=error --output-on-failure; }

paired() { build && MYELIN_AGAINST=main MYELIN_STRICT=1 gates "$1"; }

# copier STRIDE: a library with the kernel, and a program that prints its arguments.
copier() {
  printf '%s\n' '__global__ void copy(float *x, float *y) {' '  int i = blockIdx.x * 256 + threadIdx.x;' "  y[i] = x[i * $1];" '}' \
    'int run() { float *x, *y; cudaMalloc(&x, 32 << 20); cudaMalloc(&y, 1 << 20); copy<<<1024, 256>>>(x, y); return cudaGetLastError(); }' >src/k.cu
  [[ -e src/main.cpp ]] || printf '%s\n' '#include <cstdio>' 'int run();' \
    'int main(int count, char **words) { FILE *log = fopen("words", "w"); while (*++words) fprintf(log, "<%s>", *words); return run(); }' >src/main.cpp
}

test_one_line_fails_a_slowdown_against_a_base_that_has_no_myelin() { # portable
  needs_toolkit
  project 'CXX CUDA' 'add_library(k SHARED k.cu)' 'add_executable(app main.cpp)' 'target_link_libraries(app k)'
  copier 1
  commit src
  git -C src switch -qc change
  # shellcheck disable=SC2016
  printf '%s\n' 'find_package(Myelin REQUIRED)' 'myelin_add_emulated(copy TARGET app ARGS "a: b;X=1" "" "\${c} #" GPU a100)' >>src/CMakeLists.txt
  configure
  paired 0
  holds $result '.outcome == "passed" and .gpu == "A100" and (.kernels[0] | .load_sectors == 32768 and .predicted_us == .old.predicted_us)'
  # shellcheck disable=SC2016
  same "$(cat build/words)" '<a: b;X=1><><${c} #>'
  gates 0
  holds $result '.outcome == "not_compared"'
  copier 32
  MYELIN_AGAINST=main gates 8
  says "the build is stale"
  paired 8
  says "k.cu:3: error: copy is predicted to take" "each warp now loads 32 sectors, and it was 4"
  report
  says "Load sectors" "262144"
}

test_the_contract_can_accept_a_slowdown_once_and_is_part_of_the_gate() {
  needs_toolkit
  project 'CXX CUDA' 'find_package(Myelin REQUIRED)' 'add_executable(app main.cpp k.cu)' 'myelin_add_emulated(copy TARGET app CONTRACT c.yaml)'
  copier 1
  (cd src && contract 'metrics: {store_sectors: {relative: 0%}}')
  commit src
  git -C src switch -qc change
  configure
  (cd src && contract 'budget: {relative: 900%}')
  paired 8
  says "weakens the gate" "budget.relative" "metrics.store_sectors.relative"
  copier 4
  (cd src && contract 'metrics: {store_sectors: {relative: 0%}}' 'cases: {copy: {accept: {relative: 900%, reason: a new layout}}}')
  paired 0
  commit src
  git -C src branch -f main
  copier 32
  paired 8
  says "copy is predicted to take"
  copier 64
  commit src
  git -C src branch -f main
  copier 1
  paired 8
  holds $result '.status == "pass" and .doubts[0].kind == "no_verdict"'
  says "in the base, copy reads 4 bytes out of bounds"
  copier 64
  sed -i 's/32 << 20/64 << 20/' src/k.cu
  commit src
  git -C src branch -f main
  sed -i 's/TARGET app/& ARGS small/' src/CMakeLists.txt
  paired 8
  holds $result '.status == "pass" and [.doubts[].kind] == ["workload_changed"]'
}

test_each_misuse_has_its_message() {
  each_is_refused <<'END'
myelin_add_emulated(e)|TARGET is missing
myelin_add_emulated(e TARGET nothing)|there is no target 'nothing'
myelin_add_emulated(e TARGET work)|the target 'work' is not a program
END
}

run_tests "$@"
