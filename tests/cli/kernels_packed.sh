#!/usr/bin/env bash
# Kernels in folders, wheels and Triton's caches.
source "$(dirname "$0")/../lib.sh"
source "$(dirname "$0")/../cuda.bash"

# wheel FILE NAME=PATH...
wheel() {
  python3 - "$@" <<'END'
import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as out:
    for entry in sys.argv[2:]:
        name, path = entry.split("=")
        with out.open(name, "w", force_zip64=name.endswith(".so")) as member:
            member.write(open(path, "rb").read())
END
}

test_a_folder_or_a_wheel_stands_for_the_device_code_in_it() { # slow
  needs_toolkit
  needs python3
  local side
  mkdir -p old/lib new/deep/er
  for side in old/lib:0.1f new/deep/er:0.1; do
    scale k.cu "${side#*:}"
    expect 0 nvcc -shared -Xcompiler -fPIC -cudart none -arch=sm_90 k.cu -o "${side%:*}/k.so"
  done
  cp "$(type -P true)" k.cu new
  ln -s deep/er/k.so new/link.so
  ln -s .. new/deep/round
  expect 1 myelin kernels new --against old --json
  holds "$OUTPUT" '(.kernels | length) == 1 and [.findings[].check] == ["fp64"]'

  mkdir work
  wheel old.whl pkg/k.so=old/lib/k.so pkg/__init__.py=k.cu
  wheel work/new.whl ../../escaped.so=new/deep/er/k.so "$PWD/absolute=new/true"
  TMPDIR=$PWD/work expect 1 myelin kernels work/new.whl --against old.whl
  says "work/new.whl/../../escaped.so: error: scale now computes in double precision"
  same "$(find . -name '*escaped*' -o -name '*absolute*')" ""
  expect 1 myelin kernels work --against old
  says "[fp64]"

  wheel plain.whl true=new/true
  head -c -30 old.whl >cut.whl
  python3 -c 'b = bytearray(open("old.whl", "rb").read()); b[900] ^= 1; open("bent.whl", "wb").write(b)'
  mkdir empty
  expect 1 myelin kernels plain.whl cut.whl bent.whl empty
  says "plain.whl: error: holds no CUDA kernel" "cut.whl: error: is cut short" "bent.whl: error: pkg/k.so is cut short" \
    "empty: error: holds no CUDA kernel"
}

test_a_wheel_past_a_limit_is_refused() {
  needs_toolkit
  needs python3
  python3 <<'END'
import zipfile
with zipfile.ZipFile("many.whl", "w") as out:
    for number in range(100001):
        out.writestr(str(number), "")
with zipfile.ZipFile("huge.whl", "w") as out:
    out.writestr("k.so", "\x7fELF")
    out.filelist[0].file_size = 1 << 40
END
  expect 2 myelin kernels many.whl
  says "many.whl: has more files than the limit of 100000"
  expect 2 myelin kernels huge.whl
  says "unpacks to more than the limit of 32 GiB"
}

# variant FOLDER WIDTH WARPS SHARED FACTOR: as Triton leaves one, with WIDTH as its constant argument.
variant() {
  cuda "$1/k.cu" "extern \"C\" __global__ void k(ARGS) { churn<$2>(x, y, n); *y *= $5; }"
  expect 0 nvcc -ptx -arch=sm_86 "$1/k.cu" -o "$1/k.ptx"
  expect 0 nvcc -cubin -arch=sm_86 "$1/k.ptx" -o "$1/k.cubin"
  echo "{\"name\": \"k\", \"num_warps\": $3, \"num_stages\": 3, \"shared\": $4}" >"$1/k.json"
  printf '%s\n' "tt.func public @k(%x: !tt.ptr<f32> loc(\"$1\"(#loc))) {" "%r = tt.make_range : tensor<$2xi32> loc(#loc)" >"$1/k.ttir"
}

test_tritons_variants_are_paired_by_what_they_are() { # slow
  needs_toolkit
  variant old/A 4 4 16384 2
  variant old/B 100 4 0 2
  variant old/C 4 8 1024 2
  variant new/C 4 4 16384 3
  variant new/A 100 4 0 3
  variant new/B 4 8 1024 3
  expect 0 myelin kernels new --against old --json
  holds "$OUTPUT" '.findings == [] and (.kernels | length == 3 and all(.change == "changed" and .variant == .old.variant and .shared_bytes == .old.shared_bytes))'
  holds "$OUTPUT" '[.kernels[].block_size] == [128, 256, 128]'

  contract 'gates: {g: {kind: kernels, files: new, limits: {shared_bytes: 48KiB}, baseline: kernels.json}}'
  expect 1 myelin check c.yaml -o results
  expect 0 myelin accept results --contract c.yaml
  expect 0 myelin check c.yaml
  sed -i s/16384/90112/ new/C/k.json
  rm -r new/B
  expect 1 myelin check c.yaml
  says "k (4 warps, 3 stages) uses too much shared memory" "k (4 warps, 3 stages) loses occupancy" "k (8 warps, 3 stages) is gone"
  echo '{"num_warps": ' >new/C/k.json
  expect 1 myelin check c.yaml
  says "k.json"
}

run_tests "$@"
