#!/usr/bin/env bash
source "$(dirname "$0")/consumer.bash"
results=build/myelin-results

uses() { project C 'find_package(Myelin REQUIRED)' 'add_library(work work.c)' "$@"; }

test_provenance_follows_commits_without_relinking() { # portable
  uses 'myelin_add_benchmark(speed SOURCES bench.c LIBRARIES work FEATURES z a)' \
    "target_compile_definitions(work PRIVATE \"DATA=\\\"$PWD/src/data\\\"\")"
  commit src
  configure -DMYELIN_ALIGN_FUNCTIONS=OFF
  build
  commit src
  build
  never_says Linking
  echo '/* edited after the build */' >>src/work.c
  bench 0
  holds $results/speed.manifest.json ".git == {commit: \"$(git -C src rev-parse HEAD)\", dirty: false}"
  # The digest is the same in any folder.
  holds $results/speed.manifest.json '.features == ["a", "z"] and .cases[0].source == {file: "bench.c", line: 3}
    and (.toolchain | .flags == ["library C: -DDATA=[masked:25def2] -O3 -DNDEBUG", "program C: -O3 -DNDEBUG"]
      and .project_version == "1.2" and .opt_level == "3" and .debug_assertions == false)'
  build --target speed
  holds build/speed.myelin.json '.git.dirty'
}

test_the_toolchain_keys_are_a_closed_set() { # portable
  uses 'myelin_add_benchmark(speed SOURCES bench.c LIBRARIES work)'
  configure
  build
  bench 0 -V
  holds $results/speed.manifest.json '.toolchain.flags | length == 2 and all(endswith("-falign-functions=64"))'
  says '<CTestMeasurement type="numeric/double" name="hash median_us">'
  same "$(jq -r '.toolchain | keys[]' $results/speed.manifest.json | xargs)" \
    "build_type compilers cpu_model cuda_arch debug_assertions flags host_arch host_os link_flags lto nvcc opt_level project_version ptx_version target_features target_triple"
}

test_arguments_stay_text() { # portable
  uses 'myelin_add_benchmark(speed SOURCES bench.c LIBRARIES work)'
  cat >>src/CMakeLists.txt <<'END'
set(starts 1 2)
myelin_add_benchmark(wrapped HARNESS myelin COMMAND sh "${CMAKE_SOURCE_DIR}/wrap" $<TARGET_FILE:speed>
  ARGS "a;b" "" "[" "]==]" "\${x} \"q\" \\ @y@" CONTRACT c.yaml DEFINE STARTS=${starts} $<1:3> N=8
  EXCLUDE "*=2" ENVIRONMENT "LIST=x;y" OTHER=z LABELS mine GPU TIMEOUT 60 WORKING_DIRECTORY ..)
END
  cat >src/wrap <<'END'
printf '<%s>' "$LIST" "$OTHER" "$2" "$3" "$4" "$5" "$6" >seen
exec "$1"
END
  # shellcheck disable=SC2016
  (cd src && contract 'run: {samples: "${N}"}' 'cases: {hash: {dims: {start: "${STARTS}"}}}')
  configure
  build
  bench 0 -L mine -L gpu
  # shellcheck disable=SC2016
  same "$(cat seen)" '<x;y><z><a;b><><[><]==]><${x} "q" \ @y@>'
  holds $results/wrapped.manifest.json '[.cases[].name] == ["hash/start=1", "hash/start=3"] and .toolchain.opt_level == "3"'
}

test_the_report_shows_this_run_alone_and_names_what_is_missing() { # portable
  uses 'myelin_add_benchmark(one SOURCES bench.c LIBRARIES work CONTRACT c.yaml)' \
    'myelin_add_benchmark(two SOURCES bench.c LIBRARIES work)' \
    'myelin_add_benchmark(stuck HARNESS myelin COMMAND sleep 60 TIMEOUT 2)'
  (cd src && contract)
  configure
  build
  bench 0 -E stuck
  bench 0 -R two
  report
  says "two:"
  never_says "one:"
  MYELIN_FILTER=nothing bench 0 -E stuck
  says "bench.one (Skipped)"
  expect 1 cmake --build build --target myelin-accept

  (cd src && contract 'bugdet: {}')
  chmod -x build/two
  bench 8
  says "4 tests failed" "myelin.report (Failed)"
  report
  says "bench.one: left no result" "unknown key 'bugdet'" "cannot run" "bench.stuck: left no result"
  absent $results/one.manifest.json
  rm build/two
  bench 8 -R two
  report
  never_says ": passed"
  never_says ✅
}

test_benchmarks_can_be_off_or_smoke() {
  uses 'myelin_add_benchmark(speed SOURCES bench.c LIBRARIES work)'
  configure -DMYELIN_BENCHMARKS=smoke
  build
  MYELIN_BENCH_ENFORCE_BUDGET=1 bench 0
  holds $results/speed.manifest.json '.cases[0].samples == 1'
  configure -DMYELIN_BENCHMARKS=OFF
  bench 8
  says "No tests were found"
  expect 1 cmake build -DMYELIN_BENCHMARKS=maybe
  says "must be ON, OFF or SMOKE"
}

test_an_unsupported_platform_registers_nothing() {
  uses 'set(CMAKE_SYSTEM_NAME Plan9)' 'myelin_add_benchmark(speed SOURCES bench.c)'
  configure
  says "registers nothing"
  bench 8
}

test_each_misuse_has_its_message() { # portable
  each_is_refused <<'END'
myelin_add_benchmark(x)|exactly one of SOURCES, TARGET and COMMAND
myelin_add_benchmark(x SOURCES)|exactly one of SOURCES, TARGET and COMMAND
myelin_add_benchmark(x SOURCES bench.c TARGET work)|exactly one of SOURCES, TARGET and COMMAND
myelin_add_benchmark("a b" SOURCES bench.c)|a name holds only
myelin_add_benchmark(x SOURCE bench.c)|unexpected argument 'SOURCE'
myelin_add_benchmark(x TARGET gone)|there is no target 'gone'
myelin_add_benchmark(x TARGET work)|is not an executable
myelin_add_benchmark(x TARGET work LIBRARIES m)|LIBRARIES goes only with SOURCES
myelin_add_benchmark(x COMMAND true FEATURES f)|FEATURES describes a build
myelin_add_benchmark(x SOURCES bench.c CONTRACT)|CONTRACT needs a value
myelin_add_benchmark(x SOURCES bench.c HARNESS other)|unknown HARNESS 'other'
myelin_add_benchmark(x SOURCES bench.c TIMEOUT 5s)|TIMEOUT needs a number of seconds
myelin_add_benchmark(x SOURCES bench.c DEFINE oops)|DEFINE needs KEY=value
myelin_add_benchmark(x SOURCES bench.c ENVIRONMENT oops)|ENVIRONMENT needs KEY=value
END
  uses 'myelin_add_benchmark(x SOURCES bench.c)' 'myelin_add_benchmark(x TARGET x)'
  expect 1 cmake -S src -B build
  says "already a benchmark of that name"
}

run_tests "$@"
