#!/usr/bin/env bash
source "$(dirname "$0")/consumer.bash"
results=build/myelin-results

test_a_cuda_benchmark_skips_here_and_runs_against_the_stand_ins() {
  needs nvcc
  project "C CUDA" 'find_package(Myelin REQUIRED)' 'myelin_add_benchmark(real GPU SOURCES k.cu)' \
    'set(CMAKE_CUDA_RUNTIME_LIBRARY None)' \
    "myelin_add_benchmark(fake GPU SOURCES k.cu \"$SOURCE/tests/fakes/cudart.c\")"
  cat >src/k.cu <<'END'
#include <myelin.h>
#include <stdlib.h>
__global__ void nothing() {}
MYELIN_BENCHMARK(launch, b)
{
    if (!myelin_use_cuda(b))
        return;
    int blocks = getenv("NO_BLOCKS") ? 0 : 250;
    while (myelin_next(b))
        nothing<<<blocks, 32, 0, myelin_cuda_stream(b)>>>();
}
END
  commit src
  sed -i s/250/260/ src/k.cu
  configure -DCMAKE_CUDA_ARCHITECTURES=90
  build
  CUDA_VISIBLE_DEVICES='' bench 0 -R real
  says "bench.real (Skipped)"
  report
  says "there is no usable GPU"
  CUDA_VISIBLE_DEVICES='' MYELIN_REQUIRE_GPU=1 bench 8 -R real

  fake_gpu
  bench 0 -R fake
  holds $results/fake.manifest.json '.cases[0].median_us == 260 and .toolchain.cuda_arch == "sm_90"
    and .device.runtime_version == "13.0" and .device.toolchain_version == .toolchain.nvcc and .toolchain.nvcc != null'
  build --target myelin-accept
  test -e src/myelin-baselines/fake/*-stand-in-h100-80gb-hbm3.manifest.json
  MYELIN_AGAINST=main bench 0 -R fake
  holds $results/fake.comparison.json '(.cases[0].relative_delta * 1000 | round) == 40'
  NO_BLOCKS=1 bench 8 -R fake
  says "failed with cudaErrorInvalidConfiguration"
}

# Each benchmark waits a while for the other to have started, and notes whether it had.
two_benchmarks() {
  project C 'find_package(Myelin REQUIRED)'
  local name
  for name in a b; do
    echo "myelin_add_benchmark($name GPU HARNESS myelin FILTER kernel COMMAND sh \"$PWD/meet\" $name)" >>src/CMakeLists.txt
  done
  cat >meet <<END
if [ ! -e "\$1.began" ]; then
  touch "\$1.began"
  for try in \$(seq \$PATIENCE); do [ -e a.began ] && [ -e b.began ] && touch "\$1.met" && break; sleep 0.1; done
fi
exec "$PROGRAMS/on_gpu"
END
  configure
}

test_with_a_resource_spec_each_device_runs_one_benchmark() { # portable
  two_benchmarks
  fake_gpu
  expect 0 myelin probe --ctest-resources gpus.json
  PATIENCE=1200 bench 0 -j 2 --resource-spec-file "$PWD/gpus.json"
  same "$(cd build && echo ./*.met)" "./a.met ./b.met"
  same "$(jq -r '.device.uuid[:2]' $results/[ab].manifest.json | sort | xargs)" "a0 a1"

  export CUDA_VISIBLE_DEVICES=''
  expect 0 myelin probe --ctest-resources gpus.json
  bench 0 -j 2 --resource-spec-file "$PWD/gpus.json"
  says "bench.a (Skipped)"
}

test_paired_benchmarks_on_two_devices_overlap() {
  two_benchmarks
  echo "file(COPY \"$PROGRAMS/on_gpu\" DESTINATION .)" >>src/CMakeLists.txt
  commit src
  echo '# a change' >>src/CMakeLists.txt
  build
  # Only the base's side waits, and only once it is being measured.
  cat >meet <<'END'
if pwd | grep -q myelin-base && grep -q '^TracerPid:.0$' /proc/self/status; then (
  cd "${0%/*}" && [ ! -e "$1.began" ] && touch "$1.began" || exit
  for try in $(seq $PATIENCE); do [ -e a.began ] && [ -e b.began ] && touch "$1.met" && break; sleep 0.1; done
) fi
exec ./on_gpu
END
  fake_gpu
  expect 0 myelin probe --ctest-resources gpus.json
  PATIENCE=300 against main 0 -j 2 --resource-spec-file "$PWD/gpus.json"
  same "$(echo ./*.met)" "./a.met ./b.met"
}

test_without_one_they_take_turns() {
  two_benchmarks
  fake_gpu
  PATIENCE=10 bench 0 -j 2
  same "$(find build -name '*.met' | wc -l)" 1
}

run_tests "$@"
