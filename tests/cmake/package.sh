#!/usr/bin/env bash
# The ways of getting myelin into a project, each with another generator or language.
source "$(dirname "$0")/consumer.bash"

# main_job PREFIX: measure, accept, slow down, enforce, and change the flags.
main_job() {
  project C 'find_package(Myelin 0.1 REQUIRED)' 'add_library(work work.c)' \
    'myelin_add_benchmark(speed SOURCES bench.c LIBRARIES work CONTRACT c.yaml)'
  (cd src && contract 'budget: {noisy_dispersion: 10000%}')
  expect 0 cmake -S src -B build -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$PWD/$1"
  grep -qF "$PWD/$1/bin/myelin" build/CTestTestfile.cmake
  build
  bench 0
  report
  says "no baseline for this machine" "myelin-accept"
  MYELIN_BENCH_ENFORCE_BUDGET=1 bench 8
  build --target myelin-accept
  holds src/myelin-baselines/speed/*.manifest.json '.cases[0].name == "hash"'

  set_work 200000
  build
  bench 0
  report
  says "**fail** | hash"
  MYELIN_BENCH_ENFORCE_BUDGET=1 bench 8
  says "hash: the median rose from" "over the budget of 10% and 2 us"

  echo 'set_source_files_properties(work.c PROPERTIES COMPILE_OPTIONS -fno-inline)' >>src/CMakeLists.txt
  build
  bench 0
  build --target myelin-report
  says "build_profile_mismatch" "toolchain.flags: added -fno-inline" "rejected hash"
}

test_the_main_job_with_a_moved_install() { # portable
  expect 0 cmake --install "$BUILD" --prefix "$PWD/first"
  mv first "moved here"
  main_job "moved here"
}

test_fetch_content_from_cxx_with_ninja_multi_config() {
  mkdir upstream
  cp -r "$SOURCE"/{CMakeLists.txt,cmake,src,kernels,tests} upstream
  commit upstream
  project CXX 'include(FetchContent)' \
    "FetchContent_Declare(Myelin GIT_REPOSITORY \"file://$PWD/upstream\" GIT_TAG main)" \
    'FetchContent_MakeAvailable(Myelin)' 'add_compile_options(-Wall -Wextra -Wconversion -Wpedantic -Werror)' \
    'myelin_add_benchmark(speed SOURCES bench.cpp work.cpp)'
  mv src/bench.c src/bench.cpp
  mv src/work.c src/work.cpp
  expect 0 cmake -S src -B build -G "Ninja Multi-Config"
  build --config Debug
  never_says transformer
  bench 0 -C Debug
  says "out of 3"
  holds build/myelin-results/Debug/speed.manifest.json \
    '.toolchain | .build_type == "Debug" and .opt_level == "0" and (.flags | length) == 1 and (.compilers[0] | startswith("CXX"))'
  expect 0 cat build/myelin-results/Debug/report.md
  says unoptimised
  build --config Debug --target myelin-accept
  bench 8 -C Release
}

test_add_subdirectory_from_a_nested_folder_with_its_own_main() {
  project C 'set(CMAKE_C_FLAGS -ffast-math)' 'set(BUILD_SHARED_LIBS ON)' \
    "add_subdirectory(\"$SOURCE\" myelin EXCLUDE_FROM_ALL)" 'add_subdirectory(a)'
  mkdir -p src/a/b
  echo '#include <myelin.h>
int main(int argc, char **argv) { return myelin_main(argc, argv); }' >src/main.c
  printf '%s\n' 'add_library(work ../work.c)' 'add_executable(own ../bench.c ../main.c)' \
    'target_link_libraries(own PRIVATE work Myelin::harness)' 'add_subdirectory(b)' >src/a/CMakeLists.txt
  echo 'myelin_add_benchmark(speed TARGET own)' >src/a/b/CMakeLists.txt
  configure -DCMAKE_BUILD_TYPE=Debug
  build
  bench 0
  holds build/a/own.myelin.json '.libraries == ["libwork.so"] and (.toolchain.flags | length) == 2'
  holds build/myelin-results/speed.comparison.json '.unclassed[0].baseline_median_us == null'
}

test_the_main_job_from_the_deb() {
  expect 0 cpack --config "$BUILD/CPackConfig.cmake" -G DEB -B "$PWD/out"
  expect 0 dpkg-deb --field out/myelin_*.deb Depends
  says libyaml libcjson
  dpkg-deb --extract out/myelin_*.deb deb
  ls deb/usr/share/{man/man1/myelin.1,bash-completion/completions/myelin,myelin/schema.json} >/dev/null
  main_job deb/usr
}

test_the_main_job_from_the_tarball() {
  expect 0 cpack --config "$BUILD/CPackConfig.cmake" -G TGZ -B "$PWD/out"
  mkdir tar
  tar -xf out/myelin-*.tar.gz -C tar --strip-components 1
  main_job tar
}

test_the_harness_needs_only_libc_and_exports_only_its_own_names() {
  project C
  expect 0 cc -std=c11 -Wall -Wextra -Wconversion -Wpedantic -Werror -I"$SOURCE/src/harness/include" src/bench.c src/work.c \
    "$BUILD/src/libmyelin_bench.a" -Wl,--whole-archive "$BUILD/src/libmyelin_harness.a" -Wl,--no-whole-archive
  same "$(nm -g --defined-only "$BUILD/src/libmyelin_harness.a" | awk 'NF == 3 && $3 !~ /^myelin_/')" ""
}

run_tests "$@"
