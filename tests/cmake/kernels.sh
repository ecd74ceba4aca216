#!/usr/bin/env bash
# Gates on the kernels that a project builds.
source "$(dirname "$0")/consumer.bash"
source "$(dirname "$0")/../cuda.bash"
export CUDAARCHS=90-real
result=build/myelin-results/shipped.kernels.gate.json

# gates CODE
gates() { expect "$1" ctest --test-dir build -L gate --no-tests=error --output-on-failure; }

paired() { build && MYELIN_AGAINST=main MYELIN_STRICT=1 gates "$1"; }

test_one_line_compares_with_a_base_that_has_no_myelin() { # portable
  needs_toolkit
  project 'CXX CUDA' 'add_library(k SHARED k.cu)' 'set_target_properties(k PROPERTIES VERSION 1.0)'
  scale src/k.cu 0.1f
  commit src
  git -C src switch -qc change
  sed -i 's/VERSION 1.0/VERSION 1.1/' src/CMakeLists.txt
  printf '%s\n' 'find_package(Myelin REQUIRED)' 'myelin_add_kernels(shipped TARGET k)' >>src/CMakeLists.txt
  configure
  paired 0
  holds $result '.outcome == "passed" and .kernels[0].change == "same"'
  gates 0
  holds $result '.outcome == "not_compared"'
  scale src/k.cu 0.1
  MYELIN_AGAINST=main gates 8
  says "the build is stale" "k.cu has changed"
  paired 8
  says "scale now computes in double precision"
  expect 0 cat build/myelin-results/report.html
  says "<td>scale<small>"
}

test_a_hip_target_and_a_folder_are_compared_with_the_base() {
  needs_hip
  project CXX 'find_package(Myelin REQUIRED)' 'add_library(k SHARED k.cpp)' \
    'target_compile_options(k PRIVATE -xhip --offload-arch=gfx90a -nogpulib -nogpuinc)' \
    'set_target_properties(k PROPERTIES LIBRARY_OUTPUT_DIRECTORY dist)' 'myelin_add_kernels(shipped TARGET k)' \
    "myelin_add_gates(all CONTRACT c.yaml DEFINE OUT=\${CMAKE_BINARY_DIR}/dist)"
  (cd src && contract "gates: {g: {kind: kernels, files: '\${OUT}'}}")
  cp "$SOURCE/tests/programs/kernels.hip" src/k.cpp
  commit src
  git -C src switch -qc change
  CXX=clang++ configure
  echo '// A comment.' >>src/k.cpp
  CXX=clang++ paired 0
  sed -i '1i #define FAULTS' src/k.cpp
  CXX=clang++ MYELIN_AGAINST=main gates 8
  holds build/myelin-results/all.g.gate.json '.findings[0].message | test("the build is stale")'
  CXX=clang++ paired 8
  holds $result 'any(.findings[]; .check == "tensor_cores")'
  holds build/myelin-results/all.g.gate.json 'any(.findings[]; .check == "fp64")'
}

test_a_contract_accepts_a_change_once_and_cannot_be_loosened() {
  needs_toolkit
  # shellcheck disable=SC2016
  project 'C CUDA' 'find_package(Myelin REQUIRED)' 'add_library(k OBJECT k.cu work.c)' \
    'myelin_add_gates(shipped CONTRACT c.yaml DEFINE "LIB=$<TARGET_OBJECTS:k>")'
  # shellcheck disable=SC2016
  terms() { (cd src && contract 'gates:' '  kernels:' '    kind: kernels' '    files: ${LIB}' "${@/#/    }"); }
  terms 'per_kernel: {scale: {limits: {registers: 64}, accept: {reason: long ago}}}'
  scale src/k.cu 0.1f
  commit src
  git -C src switch -qc change
  # The kernel moves to another file as well.
  git -C src mv k.cu moved.cu
  sed -i s/k.cu/moved.cu/ src/CMakeLists.txt
  scale src/moved.cu 0.1
  configure
  paired 8
  says "[fp64]"
  terms 'per_kernel: {scale: {limits: {registers: 64}, accept: {reason: exact now, checks: stub}}}'
  paired 8
  terms 'per_kernel: {scale: {limits: {registers: 64}, accept: {reason: exact now, checks: fp64}}}'
  paired 0
  holds $result '.findings[0] | .severity == "warning" and (.message | contains("accepted: exact now"))'
  terms 'warn_on: fp64' 'arch: sm_90' 'per_kernel: {scale: {limits: {registers: 99}}}'
  paired 8
  says "warn_on now has fp64" "arch is now only sm_90" "per_kernel.scale.limits.registers went from 64 to 99"
}

# ptx_project LANGUAGES LIMITS LINE...: the lines make the target k.
ptx_project() {
  needs nvcc
  # shellcheck disable=SC2016
  project "$1" 'find_package(Myelin REQUIRED)' "${@:3}" 'myelin_add_ptx(code TARGET k ARCHITECTURE sm_90)' \
    'myelin_add_gates(gpu CONTRACT c.yaml DEFINE PTX=${code_PTX})'
  (cd src && contract "gates: {ptx: {kind: ptx, files: \"\${PTX}\", arch: sm_90, limits: {$2}}}")
}

test_the_ptx_gate_takes_the_flags_of_a_target_in_a_sub_folder() { # portable
  ptx_project C 'spill_bytes: 0' 'add_subdirectory(lib)'
  cuda src/lib/k.cu '__global__ void k(ARGS) { churn<48>(x, y, n); }'
  # shellcheck disable=SC2016
  printf '%s\n' 'enable_language(CUDA)' 'string(APPEND CMAKE_CUDA_FLAGS " ${COMMON}")' 'add_library(k k.cu)' \
    'target_compile_options(k PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:${OWN}>)' >src/lib/CMakeLists.txt
  configure
  build
  gates 0
  holds build/myelin-results/gpu.ptx.gate.json '.kernels[0].registers > 48'
  local flags
  for flags in '-DOWN=-maxrregcount=32' '-DCOMMON=-Xptxas -v,-maxrregcount=32'; do
    configure -DOWN= "$flags"
    build --target code
    gates 8
    holds build/myelin-results/gpu.ptx.gate.json '.kernels[0] | .registers == 32 and .spill_bytes > 0'
  done
}

test_the_ptx_gate_links_relocatable_code() {
  ptx_project 'C CUDA' 'registers: 32' 'add_library(k a.cu b.cu)' 'set_target_properties(k PROPERTIES CUDA_SEPARABLE_COMPILATION ON)'
  cuda src/a.cu '__device__ void helper(ARGS);' '__global__ void k(ARGS) { helper(x, y, n); }'
  cuda src/b.cu '__device__ void helper(ARGS) { churn<100>(x, y, n); }'
  configure
  build
  gates 8
  holds build/myelin-results/gpu.ptx.gate.json '.resources_complete and .kernels[0].registers > 100'
  expect 1 myelin check src/c.yaml -D "PTX=$PWD/build/code.ptx/a.ptx" --json
  holds "$OUTPUT" '.gates[0] | (.resources_complete | not) and (.findings[-1].message | contains("do not link"))'
}

test_a_wrong_call_is_refused() {
  each_is_refused <<'END'
myelin_add_kernels(shipped)|TARGET is missing
myelin_add_kernels(shipped TARGET work other)|there is no target 'other'
END
}

run_tests "$@"
