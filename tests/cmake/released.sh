#!/usr/bin/env bash
# The projects in tests/released still work.
source "$(dirname "$0")/consumer.bash"
source "$(dirname "$0")/../cuda.bash"
released=$SOURCE/tests/released
results=build/myelin-results

consumer_0_1() {
  cp -r "$released/0.1/consumer" src
  cp "$released/0.1/files/hardware.toml" src
  mkdir src/baselines
  cp "$released/0.1/files/sm_90.gate.json" src/baselines
  configure -DCMAKE_C_FLAGS='-std=c11 -Wall -Wextra -Wconversion -Wpedantic -Werror'
  build
}

# Both projects have a GPU case that launches nothing, which now fails. Runs that, and then the others.
all_pass_but_the_empty_gpu_case() {
  expect 8 ctest --test-dir build -R '^bench[.]device$' --no-tests=error
  holds $results/device.manifest.json '.failed[0].reason | startswith("the timed stream was empty")'
  expect 0 ctest --test-dir build -L 'bench|gate' -E '^bench[.]device$' --no-tests=error --output-on-failure
}

test_a_project_for_0_1_builds_runs_and_accepts() { # portable
  consumer_0_1
  fake_gpu
  all_pass_but_the_empty_gpu_case
  says "out of 10"
  holds $results/speed.manifest.json '.features == ["simd"] and .skipped[0].reason == "reason: none" and
    (.cases | length == 1 and (.[0] | .name == "sum/mode=fast/n=1000/rate=0.5" and .samples == 9
      and .kernel_variant == "fast" and .flops == 500 and .bytes == 8e6 and .items == 1))'
  holds $results/start.manifest.json '.cases[0].name == "start"'
  build --target myelin-accept
  MYELIN_BENCH_ENFORCE_BUDGET=1 expect 0 ctest --test-dir build -L quick --no-tests=error --output-on-failure
  build --target myelin-report
  says "speed: passed" "gate.gpu.traced: passed" "gate.gpu.device: passed"
  if command -v nvcc >/dev/null; then says "gate.gpu.ptx: passed" "gate.gpu.mapped: passed"; fi
  expect 1 build/plain --filter fails
  says "the sum is 7"
}

test_a_build_folder_of_0_1_is_a_base() {
  consumer_0_1
  mkdir -p old/CMakeFiles/myelin/benchmarks/speed
  touch old/CMakeCache.txt
  cp build/libwork.so old
  cc -O2 -I"$SOURCE/src/harness/include" src/cases.c "$BUILD"/src/libmyelin_{bench,harness}.a -Lold -lwork -Wl,-rpath,"$PWD/old" -o old/speed
  sed "s|/project/build|$PWD/old|; s|/project|$PWD|" "$released/0.1/files/benchmark-record.txt" >old/CMakeFiles/myelin/benchmarks/speed/single-config.txt
  MYELIN_AGAINST=$PWD/old bench 0 -R bench.speed
  # The entry has expired, so the base's contract and its DEFINE were found.
  holds $results/speed.comparison.json '.paired and (.cases[0] | .pairs > 0 and .accepted == null)'
}

test_the_names_of_metrics() {
  project C 'find_package(Myelin REQUIRED)' 'myelin_add_benchmark(speed SOURCES counted.c LIBRARIES pthread CONTRACT c.yaml FILTER reports vector)' \
    'target_compile_definitions(speed PRIVATE _GNU_SOURCE)'
  cp "$SOURCE/tests/programs/counted.c" src # which calls myelin_counter
  (cd src && contract 'budget: {relative: 100000%, at_worst: 200000%, overall: 100000%, noisy_dispersion: 100000%}' \
    'metrics: {allocations: {relative: 0%}, allocated_bytes: {ceiling: 0}, peak_memory: {relative: 5%, ceiling: 64MiB}}' \
    'run: {impact: auto}' 'cases:' '  reports: {metrics: {ratio: {better: higher, relative: 1%, floor: 2, unit: x}}}' \
    '  vector: {at_most: {share: 70%, of: scalar}, metrics: {instructions: {relative: 0.5%, source: auto}}}')
  needs valgrind
  commit src
  configure
  build
  bench 0 --verbose
  says '<CTestMeasurement type="numeric/double" name="reports ratio">2.5<' 'name="vector at_most">'
  build --target myelin-accept
  commit src
  MYELIN_BENCH_ENFORCE_BUDGET=1 bench 0
  holds $results/speed.comparison.json '.outcome == "passed" and [.metrics[].class] == [range(9) | "pass"]'
  sed -i 's/define EXTRA 0/define EXTRA 1/' src/counted.c
  sed -i 's/allocations: {relative: 0%}, //' src/c.yaml
  build
  MYELIN_STRICT=1 against HEAD 8
  holds $results/speed.comparison.json '[.metrics[] | select(.class == "fail") | .metric] == ["ratio", "instructions", "at_most"]
    and .weakenings[0].change == "metrics.allocations.relative is gone"'
}

test_a_program_that_keeps_state_and_prints_headings() {
  project C 'find_package(Myelin REQUIRED)' \
    "myelin_add_benchmark(tool COMMAND sh \${CMAKE_SOURCE_DIR}/tool.sh HARNESS text CONTRACT c.yaml DEFINE HERE=\${CMAKE_BINARY_DIR})"
  (cd src && contract "run: {before_each: 'rm -f \"\${HERE}/done\"', exit_codes: [0, 1]}" 'read:' \
    "  - {pattern: '^(.+): ([0-9.]+) ms', unit: ms, section: '^# (.+)', repeats: true}" "  - {pattern: 'rows ([0-9]+)', counter: rows}")
  # shellcheck disable=SC2016
  printf '%s\n' '[ -e done ] && took=1.00 || took=10.0' ': >done' 'echo "# a"' 'echo "convert: $took ms"' 'echo rows 5' 'exit 1' >src/tool.sh
  commit src
  sed -i s/10.0/50.0/ src/tool.sh
  configure
  build
  MYELIN_STRICT=1 against main 8
  holds $results/tool.comparison.json '.cases[0] | .name == "a/convert" and .relative_delta > 3.9 and .relative_delta < 4.1'
}

test_a_project_for_0_2_builds_runs_and_accepts() {
  needs valgrind
  cp -r "$released/0.2/consumer" src
  commit src
  local kernels=OFF
  if (needs_toolkit); then kernels=ON; fi
  configure -DCMAKE_C_FLAGS='-std=c11 -Wall -Wextra -Wconversion -Wpedantic -Werror' -DWITH_KERNELS=$kernels
  build
  fake_gpu
  all_pass_but_the_empty_gpu_case
  holds $results/speed.comparison.json '[.metrics[].metric] | contains(["ratio", "instructions", "at_most", "code_size"])'
  holds $results/printed.manifest.json '.cases[0] | .name == "pack" and .rate_unit == "MB/s"'
  holds $results/tests.manifest.json '.cases[0] | .name == "parse/small" and .median_us == 5'
  holds $results/host.device.gate.json '.gpus == 2'
  [[ $kernels == OFF ]] || holds $results/plain.kernels.gate.json '.kernels[0].name == "scale"'
  [[ $kernels == OFF ]] || holds $results/own.shipped.gate.json '.outcome == "passed" and .kernels[0].occupancy < 0.5'
  build --target myelin-accept
  MYELIN_FILTER=scalar build --target myelin-budgets
  says '"scalar": {budget: {relative:'
  git -C src tag v1
  expect 77 myelin history check --build build
}

test_a_project_for_0_3_runs_paired_and_its_myelin_yaml_counts() {
  cp -r "$released/0.3/consumer" src
  cp "$released/0.3/files/shipped.gate.json" src
  commit src
  local kernels=OFF
  if (needs_toolkit); then kernels=ON; fi
  real_clock
  configure -DWITH_KERNELS=$kernels
  build
  expect 0 ctest --test-dir build -L 'bench|gate' --no-tests=error --output-on-failure
  expect 0 env -C src "$MYELIN" history add "$PWD/$results"
  [[ $kernels == OFF ]] || holds $results/own.shipped.gate.json '.outcome == "passed" and .against == "the baseline" and .kernels[0].change != "new"'
  sed -i 's/value + 1/value + 2/' src/work.c
  sed -i 's/= 1;/= 2;/' src/app.cu
  echo pinned==1 >src/requirements.txt
  commit src
  expect 0 env -C src "$MYELIN" diff HEAD~ --strict --build "$PWD/build"
  says "csv/convert" "budget.overall of 900%" "no case ran 1 changed function" "accepted: only the documents have any"
  test -d build/myelin-base/*/tree/src/prepared
  [[ $kernels == OFF ]] || says "gate.plain.emulated: passed" "gate.own.run: passed" "emulated as the A100"
}

test_a_project_for_0_3_with_its_own_build_line() {
  cp -r "$released/0.3/consumer" src
  cp src/{made/,}myelin.yaml
  echo /speed >src/.gitignore
  commit src
  sed -i 's/value + 1/value + 2/' src/work.c
  expect 0 cmake --install "$BUILD" --prefix ~/myelin
  real_clock
  unwatched_expect 0 env -C src ~/myelin/bin/myelin diff --strict
  says "mixed/steps=2000" "gate.project.stream: passed"
  never_says "steps=4000"
}

test_every_public_name_is_in_some_consumer() {
  local name names
  names=$(
    grep -oE '\b(myelin_[a-z_]*[a-z]|MYELIN_BENCHMARK)\b' "$SOURCE/src/harness/include/myelin.h"
    grep -ohP '^function\(\Kmyelin_\w+|^(set|option)\(\KMYELIN_\w+|add_custom_target\(\Kmyelin-[a-z]+(?= )' "$SOURCE"/cmake/*.cmake
    grep -hA1 '_myelin_parse(myelin' "$SOURCE"/cmake/*.cmake | grep -oP '(?<=[";])[A-Z_]+(?=[";])'
    grep -oP 'Myelin::\w+' "$SOURCE/src/CMakeLists.txt"
    jq -r '.. | .properties? | objects | keys[]' "$SOURCE/contracts/schema.json"
  )
  (($(sort -u <<<"$names" | wc -l) > 90))
  for name in $names; do
    grep -rqwF -- "$name" "$released"/*/consumer "$SCRIPT" || fail "no consumer uses $name"
  done
}

run_tests "$@"
