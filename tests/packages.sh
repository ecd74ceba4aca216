#!/usr/bin/env bash
# What ci/package has made in the folder PACKAGES, the recipes in packaging/, and the source with other C
# libraries. SOURCES is a folder from ci/sources. ci/portability runs these.
source "$(dirname "$0")/cmake/consumer.bash"

slower_by_edit() {
  uses 'add_library(work work.c)'
  echo 'metrics: {allocations: {relative: 0%}}' >>src/c.yaml
  echo /build/ >src/.gitignore
  commit src
  set_work 40000
}

test_after_pip_install_nothing_else_has_to_be_set() {
  expect 0 python3 -m pip install --no-index --prefix "$PWD/my env" --find-links "$PACKAGES" myelin-gate
  local prefix
  prefix=$(dirname "$(dirname "$(find "$PWD/my env" -path '*/bin/myelin')")")
  PATH=$prefix/bin:$PATH
  slower_by_edit
  expect 1 env -C src myelin diff --strict
  says "slower: speed/hash" "1 metric within budget"
  PKG_CONFIG_PATH=$prefix/lib/pkgconfig expect 0 pkg-config --variable runner myelin
  says /bin/myelin
  fake_gpu
  expect 0 env myelin probe --device cuda --summary
  says "Stand-in H100"
}

# It carries an unwinder of its own.
test_the_archives_runner_names_the_guilty_function() {
  tar -xf "$PACKAGES"/myelin-*-x86_64.tar.gz --strip-components 1
  real_clock
  MYELIN=$PWD/bin/myelin expect 0 bash "$SOURCE/tests/cli/explain.sh" test_the_caller_answers_for_a_function_that_it_calls_more_often
}

# Without binfmt, each program is started through a script.
test_the_packaged_runner_for_aarch64_pairs_two_programs() {
  local side qemu=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
  tar -xf "$PACKAGES"/myelin-*-aarch64.tar.gz --strip-components 1
  real_clock
  project C
  for side in 10000 40000; do
    set_work $side
    expect 0 aarch64-linux-gnu-gcc -O2 -Iinclude src/{bench,work}.c -Llib -lmyelin_bench -lmyelin_harness -o $side.program
    printf '#!/bin/sh\nexec %s "%s" "$@"\n' "${qemu[*]}" "$PWD/$side.program" >$side
    chmod +x $side
  done
  expect 1 "${qemu[@]}" bin/myelin run --enforce-budget --against ./10000 -- ./40000
  says "hash: slower by"
  expect 0 "${qemu[@]}" bin/myelin report benchmark_results.comparison.json --format csv
  says fail
  expect 0 "${qemu[@]}" bin/myelin probe --summary
  says aarch64
}

catches_it() {
  MYELIN_STRICT=1 MYELIN_AGAINST=HEAD expect 8 ctest --test-dir "$1" -L bench --no-tests=error --output-on-failure
  says "hash: slower by"
  same "myelin $(jq -r .myelin_version "$1/myelin-results/speed.manifest.json")" "$(myelin --version)"
}

test_with_musl_the_source_builds_and_catches_a_slowdown() {
  real_clock
  # The libraries that the runner carries are built without the project's flags.
  mkdir kernel
  ln -s /usr/include/{linux,asm-generic,"$(gcc -dumpmachine)/asm"} kernel
  export CC=musl-gcc C_INCLUDE_PATH=$PWD/kernel
  expect 0 "$SOURCE/ci/libraries" "$SOURCES" libraries
  expect 0 cmake -S "$SOURCE" -B musl -G Ninja -DCMAKE_BUILD_TYPE=None -DMYELIN_BUILD_KERNELS=OFF "-DMYELIN_LIBRARY_FOLDER=$PWD/libraries"
  expect 0 cmake --build musl
  slower_by_edit
  configure -DMyelin_DIR="$PWD/musl"
  build
  catches_it build
  says "1 metric within budget"
}

# It is built against the headers and libraries of glibc 2.28.
test_the_conda_recipe() {
  needs rattler-build
  real_clock
  CJSON_SOURCE=$SOURCES/cjson expect 0 rattler-build build --recipe "$SOURCE/packaging/conda" --channel conda-forge --output-dir ~/channel
  says "__glibc >=2.28,"
  expect 0 micromamba create --yes --prefix ~/env --channel ~/channel --channel conda-forge myelin
  slower_by_edit
  PATH=~/env/bin:$PATH expect 0 cmake -S src -B build -DCMAKE_BUILD_TYPE=Release
  build
  catches_it build
}

test_the_conan_recipe() {
  needs conan
  real_clock
  expect 0 conan profile detect
  expect 0 conan create "$SOURCE/packaging/conan" --no-remote
  mkdir src
  printf '%s\n' '[requires]' 'myelin/[*]' '[generators]' CMakeToolchain CMakeDeps '[layout]' cmake_layout >src/conanfile.txt
  slower_by_edit
  echo /CMakeUserPresets.json >>src/.git/info/exclude
  expect 0 conan install src --no-remote
  expect 0 env -C src cmake --preset conan-release
  expect 0 cmake --build src/build/Release
  catches_it src/build/Release
}

test_the_vcpkg_port() {
  needs vcpkg
  real_clock
  local program
  program=$(realpath "$(command -v vcpkg)")
  mkdir -p ~ src
  cp -r "${VCPKG_ROOT:-${program%/bin/*}/share/vcpkg}" ~/vcpkg
  cp -sf "$program" ~/vcpkg
  export VCPKG_ROOT=~/vcpkg VCPKG_DISABLE_METRICS=1 VCPKG_FORCE_SYSTEM_BINARIES=1 PATH=$PATH:${program%/*}
  echo '{"dependencies": ["myelin"]}' >src/vcpkg.json
  slower_by_edit
  expect 0 cmake -S src -B ~/build -G Ninja -DCMAKE_BUILD_TYPE=Release --toolchain ~/vcpkg/scripts/buildsystems/vcpkg.cmake \
    "-DVCPKG_OVERLAY_PORTS=$SOURCE/packaging/vcpkg"
  says "myelin[core]:x64-linux -> $(myelin --version | cut -d' ' -f2)"
  never_says "post-build check"
  expect 0 cmake --build ~/build
  catches_it ~/build
}

run_tests "$@"
