#!/usr/bin/env bash
# AMD's code objects and HIP programs. None of them is run.
source "$(dirname "$0")/../lib.sh"
source "$(dirname "$0")/../cuda.bash"

hip() { expect 0 clang -O2 -fPIC -x hip -nogpulib -nogpuinc "$SOURCE/tests/programs/kernels.hip" "$@"; }

test_a_hip_program_is_held_to_its_old_self() { # slow
  needs_hip
  hip -c --offload-arch=gfx90a --offload-arch=gfx1030 -o old.o
  hip -c --offload-arch=gfx90a --offload-arch=gfx1030 -o new.o -DFAULTS
  hip -c --offload-arch=gfx90a --cuda-device-only --no-gpu-bundle-output -o one.hsaco
  ar qcs new.a new.o
  cc -shared new.o -o new.so
  local file
  for file in new.o new.a new.so; do
    MYELIN_CUOBJDUMP=/bin/false expect 1 myelin kernels $file --against old.o --json
    same "$(found .findings error)" "fp64 scale; local_memory histogram; occupancy staged; tensor_cores product"
  done
  expect 0 myelin kernels old.o --against new.o --arch GFX1030
  says "7 kernels for gfx1030"
  expect 1 myelin kernels one.hsaco --against old.o
  says "is no longer built for gfx1030" "(1 error)"
  expect 1 myelin kernels old.o --arch gfx942
  says "no kernel is built for gfx942"
  MYELIN_LLVM_OBJDUMP=/bin/false expect 1 myelin kernels new.o --against old.o
  says "histogram uses more local memory" "this llvm-objdump can't read gfx90a"
  head -c -200 one.hsaco >cut.hsaco
  expect 1 myelin kernels cut.hsaco
  says "cut short"
}

test_occupancy_agrees_with_the_compilers() { # slow
  needs_hip
  local chip
  for chip in gfx908:10 gfx90a:8 gfx1030:16; do
    hip -c --offload-arch="${chip%:*}" --cuda-device-only --no-gpu-bundle-output -o k.hsaco
    hip -S --offload-arch="${chip%:*}" --cuda-device-only -o k.s
    expect 0 myelin kernels k.hsaco --json
    # A block of 256 takes two waves of 32 on each SIMD, which the compiler leaves aside.
    same "$(jq ".kernels[-3:][].occupancy * ${chip#*:} | round" "$OUTPUT" | xargs)" \
      "$(sed -n 's/^; Occupancy: //p' k.s | tail -3 | xargs | awk -v pairs="${chip#*:}" '{ for (i = 1; i <= NF; i++) if (pairs == 16) $i -= $i % 2 } 1')"
  done
}

run_tests "$@"
