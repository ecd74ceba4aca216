#!/usr/bin/env bash
# Other tools' programs and result files.
source "$(dirname "$0")/../lib.sh"
manifest=benchmark_results.manifest.json

test_a_google_program_is_relaunched_for_each_case() {
  expect 1 myelin run --harness google -n 20 -- "${GOOGLE:-$PROGRAMS/google}"
  says "errs: no input" "crashes: crashed with SIGABRT" "work: plain, depth=3"
  holds $manifest '[.cases[] | [.name, .samples]] == [["work", 20], ["odd (a+b)[0]{x}|y", 20]] and .cases[0].processes >= 10'
  contract 'cases: {work: {dims: {n: 1}}}'
  expect 2 myelin run --harness google --contract c.yaml -- "$PROGRAMS/google"
  says "'dims' does not apply to the harness google"
  expect 2 myelin run --harness google --seed 1 -- "$PROGRAMS/google"
  expect 2 myelin run --harness google -- true
}

test_google_sides_share_a_cpu_only_where_cpu_time_is_their_time() { # native
  cp "$PROGRAMS/google_sides" old
  cp old new
  echo >>new
  expect 1 myelin run --harness google --enforce-budget --budget-relative 50% \
    --filter computes --filter sleeps --filter delegates --filter keeps_time --against ./old -- ./new
  says "the sides ran one after the other"
  holds benchmark_results.comparison.json '[.cases[].class] == ["fail", "fail", "fail", "fail"]'
  holds $manifest '[.cases[] | .ran_apart // .shared_cpu] ==
    [true, "it sleeps or waits", "it uses threads or other processes", "it keeps its own time"]'
  PROBES=1 expect 0 myelin run --harness google --filter computes --filter delegates --budget-relative 50% --against ./old -- ./new
  holds $manifest '[.cases[] | .ran_apart // .shared_cpu] == [true, "it uses threads or other processes"]'
}

test_a_command_is_timed_and_fails_with_its_exit_code() {
  expect 0 myelin run --harness command --name nap --warmup 2 -n 8 -- sh -c 'echo >>runs; sleep 0.01'
  same "$(wc -l <runs)" 10
  holds $manifest '.cases[0] | .name == "nap" and .samples == 8 and .min_us > 10000'
  expect 1 myelin run --harness command -- sh -c 'echo why >&2; exit 3'
  says "exited with status 3" why
  printf '#!/bin/sh\nsleep %s\n' 0.001 >old
  printf '#!/bin/sh\nsleep %s\n' 0.1 >new
  chmod +x old new
  expect 1 myelin run --harness command --warmup 0 --enforce-budget --against ./old -- ./new
  says "new: slower by"
}

test_a_command_ends_when_it_exits_though_its_child_holds_the_pipes() {
  needs strace
  ASAN_OPTIONS=detect_leaks=0 expect 0 strace -o calls -e trace=ppoll "$MYELIN" run --harness command --warmup 0 -n 20 -- sh -c 'sleep 60 & :'
  (($(grep -c 'tv_nsec=[0-9]\{8\}}.*Timeout' calls || true) < 10)) || fail "it waited for timeouts: $(tail -n 5 calls)"
}

test_google_files_have_units_by_row_errors_and_nan() {
  cat >g.json <<'END'
{"context": {}, "benchmarks": [
  {"name": "a", "run_name": "a", "run_type": "iteration", "real_time": 2, "time_unit": "ms", "c": NaN},
  {"name": "a", "run_name": "a", "run_type": "iteration", "real_time": 4000, "time_unit": "us", "c": -Infinity},
  {"name": "a_cv", "run_name": "a", "run_type": "aggregate", "aggregate_name": "cv", "real_time": 0.1},
  {"name": "old NaN", "real_time": 5000}, {"name": "old NaN_mean", "real_time": 1},
  {"name": "e", "error_occurred": true, "error_message": "broke", "real_time": 0, "time_unit": "ns"}]}
END
  expect 1 myelin compare g.json g.json --min-samples 1 --noisy-dispersion 1 --json
  holds "$OUTPUT" '[.cases[] | [.name, .current_median_us]] == [["a", 3000], ["old NaN", 5]] and .unclassed[0].reason == "broke"
    and (.warnings[0] | contains("--benchmark_repetitions"))'
  head -n 3 g.json >cut.json
  expect 2 myelin compare g.json cut.json
  says "cut short"
}

test_a_time_that_is_no_number_fails_its_case_and_never_becomes_zero() {
  cat >program <<'END'
#!/usr/bin/env bash
[[ $1 != *list* ]] || exec echo a
out=${*: -1}
echo '{"context": {}, "benchmarks": [{"name": "a_mean", "run_name": "a", "run_type": "aggregate", "aggregate_name": "mean", "real_time": NaN}]}' >"${out#*=}"
END
  chmod +x program
  expect 1 myelin run --harness google -- ./program
  says "case 'a' has a time that is not a finite number"
  holds $manifest '.cases == []'
}

test_googles_csv_reads_as_its_json_does() {
  local format
  for format in json csv; do
    expect 0 "$PROGRAMS/google" --benchmark_filter='^work$' --benchmark_repetitions=10 --benchmark_min_time=0.001 \
      --benchmark_out=old.$format --benchmark_out_format=$format
  done
  expect 0 myelin compare old.json old.csv -o both --enforce-budget
  holds both.comparison.json '[.cases[] | .name, .class] == ["work", "pass"]'
  printf '%s\r\n' $'\xef\xbb\xbfname,iterations,real_time,cpu_time,time_unit,error_occurred,error_message' '"a, b",,,,,true,"broke"' '"c",,,,,false,"no data"' >odd.csv
  expect 0 myelin report odd.csv
  says "a, b: broke" "c: skipped: no data"
  echo '"d",1,soon,1,ns,,' >>odd.csv
  expect 2 myelin report odd.csv
  says "odd.csv:4" "real_time is 'soon'"
}

test_catch2s_xml_is_a_result_file() {
  expect 0 "$PROGRAMS/catch2" sort --benchmark-samples 10 --reporter xml --out old.xml
  # The scripted clock gives every sample the same time.
  sed -i -E 's/(<standardDeviation value=")[^"]*/\1500/' old.xml
  sed -E 's/(<mean value=")[^"]*/\19e+07/' old.xml >new.xml
  expect 0 myelin compare old.xml old.xml --enforce-budget
  expect 1 myelin compare old.xml new.xml -o both --enforce-budget
  holds both.comparison.json '[.cases[] | .name, .class] == ["sort/numbers", "fail", "sort/numbers#2", "fail"]'
  expect 0 myelin accept old.xml --to kept.json
  expect 1 myelin compare kept.json new.xml --enforce-budget
  head -n 4 old.xml >cut.xml
  expect 1 myelin compare old.xml cut.xml --enforce-budget
}

test_another_tools_file_is_named() {
  local text name
  while IFS='|' read -r text name; do
    printf '%b' "$text" >file
    expect 2 myelin compare file file
    says "file: is $name" "the harness text"
  done <<'END'
{"machine_info": {}, "benchmarks": []}|pytest-benchmark's JSON
[{"jmhVersion": "1.37"}]|JMH's JSON
{"mean": {"point_estimate": 1}}|Criterion.rs's JSON
goos: linux\nBenchmarkA 1 5 ns/op|the output of `go test -bench`
<testsuites/>|a JUnit report
END
}

test_hyperfine_files_load_and_can_be_accepted() {
  echo '{"results": [{"command": "ls", "times": [0.001, 0.003], "exit_codes": [0, 0]}]}' >h.json
  expect 0 myelin accept h.json --to base.json
  expect 1 myelin compare base.json h.json --enforce-budget
  says "2 ms" "--runs"
  sed -i 's/0, 0]/0, null]/' h.json
  expect 1 myelin compare base.json h.json
}

test_a_real_hyperfine_sweep_has_a_case_for_each_value() {
  needs hyperfine
  hyperfine --runs 8 --shell none -L branch one,two --prepare 'true {branch}' --export-json h.json true &>/dev/null
  expect 0 myelin accept h.json --to base.json
  expect 0 myelin compare base.json h.json --enforce-budget --json
  holds "$OUTPUT" '[.cases[].name] == ["true/branch=one", "true/branch=two"]'
  hyperfine --runs 8 --shell none -P n 1 2 --export-json h.json 'true {n}' &>/dev/null
  expect 0 myelin compare h.json h.json --json
  holds "$OUTPUT" '[.cases[].name] == ["true 1", "true 2"]'
}

test_hyperfine_2_files_go_by_their_names() {
  jq -n '{schema_version: 2, results: [1, 2] | map({command: "old/tool", name: "start", parameters: {n: {value: tostring}},
    measurements: [range(8) as $run | {time_wall_clock: {value: (. / 10), unit: "second"}, exit_code: 0}]})}' >old.json
  sed s/old/new/ old.json >new.json
  expect 0 myelin compare old.json new.json --enforce-budget --json
  holds "$OUTPUT" '[.cases[] | .name, .current_median_us] == ["start/n=1", 100000, "start/n=2", 200000]'
  sed -i s/second/tick/ new.json
  expect 2 myelin compare old.json new.json
  says "unknown unit 'tick'"
  edit old.json '.schema_version = 3'
  expect 2 myelin report old.json
  says "hyperfine's schema_version 3"
}

# Writes what NVBench does for --jsonbin, with nine samples of 2^-10 s.
fake_nvbench() {
  cat >nvbench <<'END'
#!/usr/bin/env bash
out=${*: -1}
echo >>launches
mkdir -p "$out-bin"
printf '\0\0\x80\x3a%.0s' {1..9} >"$out-bin/0.bin"
jq -n --arg bin "$out-bin/0.bin" 'def one(tag; value): {tag: tag, data: [{name: "value", value: value}]};
  {meta: {}, devices: [{id: 0, name: "X"}], benchmarks: [{name: "copy", states: [
    {device: 0, axis_values: [{name: "T", value: "I8"}, {name: "N", value: "4"}], summaries: [
      one("nv/cold/time/gpu/mean"; "0.002"), one("nv/cold/sample_size"; "9"),
      {tag: "nv/json/bin:nv/cold/sample_times", data: [{name: "filename", value: $bin}, {name: "size", value: "9"}]}]},
    {device: 0, axis_values: null, summaries: null, is_skipped: true, skip_reason: "same types"}]}]}' >"$out"
END
  chmod +x nvbench
}

test_nvbench_files_and_programs() {
  fake_nvbench
  ./nvbench n.json
  expect 0 myelin compare n.json n.json --enforce-budget --json
  holds "$OUTPUT" '.cases[0] | .name == "copy/N=4/T=I8" and .current_median_us == 976.5625 and .current_n == 9'
  truncate -s 30 n.json-bin/0.bin
  expect 2 myelin compare n.json n.json
  CUDA_VISIBLE_DEVICES='' expect 77 myelin run --harness nvbench -- ./nvbench
  fake_gpu
  rm launches
  contract 'run: {processes: 3, samples: 18}'
  expect 0 myelin run --harness nvbench --contract c.yaml -- ./nvbench
  holds $manifest '.cases[0].samples == 18 and .skipped[0].reason == "same types" and .device.sm_arch == "sm_90"'
  same "$(wc -l <launches)" "$(jq '.cases[0].processes' $manifest)"
}

test_nvbench_samples_are_found_however_the_file_was_named_or_moved() {
  fake_nvbench
  mkdir -p out/deep moved
  ./nvbench "$PWD/out/absolute.json"
  ./nvbench out/deep/relative.json
  (cd out/deep && ../../nvbench ../up.json)
  mv out/absolute.json* out/up.json* moved
  mv moved/up.json moved/renamed.json
  ln -s out/deep/relative.json latest.json
  ln -s moved linked
  local file
  for file in moved/absolute.json out/deep/relative.json moved/renamed.json latest.json linked/absolute.json; do
    expect 0 myelin compare $file $file --json
    holds "$OUTPUT" '.cases[0].current_median_us == 976.5625'
  done
}

test_a_result_cannot_name_a_file_outside_its_folder() {
  fake_nvbench
  ./nvbench private.json
  mkdir -p results/bin results-too
  cp private.json-bin/0.bin outside
  cp outside results-too
  ln -s ../../outside results/bin/link
  ln -s ../private.json-bin results/linked
  ln -s ../results-too results/sibling
  mkfifo results/bin/fifo
  local name
  for name in "$PWD/outside" ../outside bin/../../outside ../private.json-bin/0.bin bin/link linked/0.bin \
    sibling/outside bin/fifo bin /dev/zero /outside ''; do
    jq --arg name "$name" '(.. | select(.name? == "filename")).value = $name' private.json >results/a.manifest.json
    expect 2 timeout 60 "$MYELIN" report results/a.manifest.json
    says "a.manifest.json: the samples of 'copy/N=4/T=I8' are not beside it"
  done
}

test_a_marker_cannot_name_a_file_outside_its_folder() {
  mkdir results
  echo '{"run_id": "1", "results": [{"command": "private", "times": [0.001]}]}' >outside.json
  echo 1 >results/run.id
  ln -s ../outside.json results/link.manifest.json
  mkfifo results/fifo.manifest.json
  local name
  for name in ../outside.json link.manifest.json fifo.manifest.json ..; do
    jq -n --arg name $name '{test: "t", run_id: "1", result: $name}' >results/t.started
    timeout 60 "$MYELIN" report results >"$OUTPUT" 2>&1 || true
    says "its marker is damaged"
    never_says private
  done
}

run_tests "$@"
