#!/usr/bin/env bash
source "$(dirname "$0")/consumer.bash"

gates() { expect "$1" ctest --test-dir build -L gate --no-tests=error --output-on-failure "${@:2}"; }

# only_red GATE MESSAGE
only_red() {
  gates 8
  says "2 tests failed" "gate.k.$1 (Failed)" "myelin.report (Failed)" "$2"
}

# kernel NAME VALUES
kernel() {
  cat >src/k.cu <<END
#include "step.h"
__global__ __launch_bounds__(1024, 2) void $1(volatile float *x)
{
    float held[$2];
#pragma unroll
    for (int i = 0; i < $2; i++) held[i] = x[i * STEP];
#pragma unroll
    for (int i = $2 - 1; i >= 0; i--) x[i] = held[i] * SCALE;
}
END
}

cuda_project() {
  # shellcheck disable=SC2016
  project "$1" 'find_package(Myelin REQUIRED)' 'add_library(headers INTERFACE)' \
    'target_include_directories(headers INTERFACE "my include")' "${@:2}" \
    'myelin_add_gates(k CONTRACT c.yaml DEFINE PTX=${code_PTX})'
  mkdir -p "src/my include"
  echo '#define STEP 2' >"src/my include/step.h"
  kernel scale 4
  printf '{"gpu_mem": 1000, "actual_mem": 1000, "gpu_temp": 60}\n%.0s' 1 2 3 | tee src/stream >src/readings
  # shellcheck disable=SC2016
  (cd src && contract 'gates:' \
    '  ptx: {kind: ptx, files: "${PTX}", arch: sm_90, limits: {spill_bytes: 0}}' \
    '  layers: {kind: layer_kernels, layers: [mlp], map: {mlp: scale}, ptx: "${PTX}"}' \
    '  stream: {kind: ndjson, file: stream, lines: 3, fields: [gpu_mem]}' \
    '  device: {kind: memory_temperature, file: readings}')
}

test_each_fault_turns_exactly_its_own_gate_red() {
  needs nvcc
  # shellcheck disable=SC2016
  cuda_project CUDA 'add_library(lib k.cu)' 'target_link_libraries(lib PRIVATE headers)' \
    'target_compile_options(lib PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-DSCALE=3>" -gencode=arch=compute_80,code=sm_80)' \
    'myelin_add_ptx(code TARGET lib ARCHITECTURE ${ARCH} OPTIONS -Xcompiler -O1 -Xcompiler -O2)'
  configure -DARCH=sm_90a -DCMAKE_CUDA_ARCHITECTURES=75
  build
  only_red ptx "the target is sm_90a, not sm_90"
  configure -DARCH=sm_90
  build
  gates 0
  says "out of 6"
  truncate -s -200 build/code.ptx/k.ptx
  only_red ptx "cut short"
  kernel scale 64
  build
  only_red ptx "over the limit of 0"
  kernel scaled 4
  build
  only_red layers "did you mean 'scaled'?"
  kernel scale 4
  build
  sed -i 1d src/stream
  only_red stream "has 2 lines, and the contract expects 3"
  cp src/readings src/stream
  sed -i '2s/1000/1080/' src/readings
  only_red device "readings:2: error: gpu_mem is 1080 MiB"
  sed '3s/60/150/' src/stream >src/readings
  only_red device "the temperature is 150"
  report
  says "gate.k.device: failed" "gate.k.ptx: passed"
}

test_sources_need_no_cuda_language_and_the_baseline_is_accepted() { # portable
  needs nvcc
  cuda_project C 'myelin_add_ptx(code SOURCES k.cu LIBRARIES headers ARCHITECTURE sm_90 OPTIONS -DSCALE=3)'
  sed -i 's/limits: {spill_bytes: 0}/baseline: kept.json/' src/c.yaml
  expect 0 cmake -S src -B build -G "Unix Makefiles" -DMyelin_DIR="$BUILD"
  build
  only_red ptx "there is no baseline"
  build --target myelin-accept
  gates 0
  echo '#define scale other' >>"src/my include/step.h"
  build
  gates 8
  says "gone from the PTX"
}

test_without_a_toolkit_the_ptx_gates_skip() { # portable
  cuda_project C 'myelin_add_ptx(code SOURCES k.cu ARCHITECTURE sm_90)'
  configure -DMYELIN_NVCC=OFF
  build
  gates 0
  says "gate.k.ptx (Skipped)" "gate.k.layers (Skipped)"
  MYELIN_REQUIRE_GPU=1 gates 8
}

test_gates_are_found_when_ctest_starts() { # portable
  # shellcheck disable=SC2016
  project C 'find_package(Myelin REQUIRED)' 'add_test(NAME other COMMAND true)' \
    'myelin_add_gates(k CONTRACT c.yaml DEFINE "FILE=$<CONFIG> ]==] \"\${x}" LABELS mine)'
  # shellcheck disable=SC2016
  (cd src && echo '{}' >'Release ]==] "${x}' && contract 'gates:' \
    '  "a;b ]=] ${c} [": {kind: ndjson, file: "$${none}", lines: 1, fields: []}' '  device: {kind: memory_temperature}' &&
    sed -i 's/\$\${none}/${FILE}/' c.yaml)
  expect 0 cmake -S src -B build -G "Ninja Multi-Config" -DMyelin_DIR="$BUILD"
  gates 0 -C release -L mine -LE gpu
  # shellcheck disable=SC2016
  says 'gate.k.a;b ]=] ${c} [' "out of 3"
  gates 8
  says "needs-a-configuration"
  echo 'oops: 1' >>src/c.yaml
  gates 8 -C Release -LE gpu
  says "unknown key 'oops'"
  gates 8 -C Release -L gpu
  expect 0 ctest --test-dir build -C Release -R other --no-tests=error
}

test_each_misuse_has_its_message() {
  each_is_refused <<'END'
myelin_add_gates(x)|CONTRACT is missing
myelin_add_ptx(x ARCHITECTURE sm_90)|exactly one of SOURCES and TARGET
myelin_add_ptx(x SOURCES k.cu)|ARCHITECTURE needs a value such as sm_90
myelin_add_ptx(x TARGET t LIBRARIES m ARCHITECTURE sm_90)|LIBRARIES goes only with SOURCES
END
}

run_tests "$@"
