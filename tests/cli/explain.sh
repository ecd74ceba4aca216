#!/usr/bin/env bash
# The verdicts are on the scripted clock, which also decides how much work is sampled. The samples
# are of real CPU time, so each slowdown doubles the work; tests/perf has small ones.
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted
source "$(dirname "$0")/../counted.bash"
unset MYELIN_EXPLAIN GITHUB_WORKSPACE CI_PROJECT_DIR WORKSPACE
programs=$SOURCE/tests/programs

# side FOLDER [FLAG...]: the library and the program that loads it. $LIBRARY replaces the source.
side() {
  mkdir -p "$1"
  cc -O2 -DSCRIPTED_CLOCK -fPIC -shared -fno-semantic-interposition -I"$programs" "${LIBRARY:-$programs/culprits.c}" "${@:2}" -o "$1/libwork.so"
  # shellcheck disable=SC2016
  FROM=$programs/culprits_cases.c counted "$1/bench" -L"$1" -lwork -Wl,-rpath,'$ORIGIN'
}

# judged CODE CASE [OPTION...]
judged() {
  expect "$1" myelin run --enforce-budget --budget-relative 30% --filter "$2" "${@:3}" --against old/bench -- "${NEW:-new}/bench"
}

# first FILTER: it is true of the function that is named first.
first() { holds $comparison ".cases[0].explanation.functions[0] | $1"; }

# It has about all of the change, and is the only one with much of it.
accounts_for_it() {
  # shellcheck disable=SC2016
  holds $comparison '.cases[0] | .absolute_delta_us as $all | [.explanation.functions[].delta_us / $all]
    | .[0] > 0.6 and .[0] < 1.4 and all(.[1:][]; fabs < 0.4)'
}

test_the_edited_function_of_a_shared_library_is_named_without_debugging_data() { # native
  side old
  side new -DSTEPS=24000
  judged 1 plain
  first '.name == "parse" and .code_changed and .file == null and .line == null'
  accounts_for_it
  same "$(sed -n 2p "$OUTPUT")" "  The time went to parse."
  says "why: parse: +" "its code changed"
  expect 0 myelin report $comparison --format markdown
  says "**The time went to parse.**" "- why: parse: +"
  expect 0 myelin report $comparison --format junit
  says "parse: +"
}

test_debugging_data_gives_the_edited_line_of_an_inlined_function() { # slow
  mkdir old new
  cp "$programs/culprits.c" old
  { echo "/* This moves every line. */" && sed 's/i < HIDDEN_STEPS/i < 24000/' old/culprits.c; } >new/culprits.c
  LIBRARY=old/culprits.c side old -g -DPLACED=inline
  LIBRARY=new/culprits.c side new -g -DPLACED=inline
  judged 1 plain
  local line
  line=$(grep -n 'i < 24000' new/culprits.c | cut -d: -f1)
  first ".name == \"hidden\" and .code_changed and (.file | endswith(\"new/culprits.c\")) and .line == $line"
  GITHUB_WORKSPACE=$PWD expect 0 myelin report $comparison --format github
  says "::error file=new/culprits.c,line=$line," "Why: hidden at"
}

test_a_helper_that_is_inlined_everywhere_is_not_blamed_for_its_argument() { # slow
  side old -g
  side new -g -DSTEPS=24000
  judged 1 plain
  first '.name == "parse" and .code_changed and .line > 0'
}

test_the_caller_answers_for_a_function_that_it_calls_more_often() { # slow
  side old
  side new -DCALLS=12
  judged 1 plain
  first '.name == "resolve" and .code_changed and .through == "lookup"'
  accounts_for_it
}

test_inlining_and_renaming_do_not_mislead() { # slow
  side old -DPLACED=inline
  side new -Dparse=read_text -Dlookup=find -DHIDDEN_STEPS=24000
  judged 1 plain
  first '.name == "emit" and .through == "hidden"'
  accounts_for_it
  holds $comparison 'all(.cases[0].explanation.frames[]; .function != "parse")'
}

test_unchanged_code_is_named_as_such() { # slow
  side old -g
  side new -g -DTABLE_SIZE=24000
  judged 1 plain
  first '.name == "scan" and .code_changed == false and .changed_data == "table_size"'
  expect 0 myelin report $comparison --format github
  says "culprits_cases.c,line="
  side old
  side more
  NEW='more' judged 1 plain
  first '.name == "obey" and .code_changed == false'
  says "same code, so look at its input"
}

test_code_that_has_only_moved_is_unchanged_in_a_program_at_fixed_addresses() { # slow
  echo 'char padding[5000] = {1}; void unrelated(void) { __asm__(".fill 3000"); }' >padding.c
  mkdir old more
  FROM=$programs/culprits_cases.c counted old/bench -fno-pie -no-pie "$programs/culprits.c"
  FROM=padding.c counted more/bench -fno-pie -no-pie "$programs"/culprits{_cases,}.c
  NEW='more' judged 1 plain
  first '.name == "obey" and .code_changed == false'
}

test_only_the_timed_loop_is_sampled() { # slow
  side old
  side new -DTABLE_SIZE=24000 -DSTEPS=24000
  judged 1 paused
  first '.name == "scan"'
  holds $comparison '.cases[0].explanation | all(.frames[].function, .functions[].name; IN("work", "parse", "nap") | not)'
}

test_a_thread_is_sampled_and_waiting_for_it_is_not_blamed() { # slow
  side old
  side new -DSTEPS=44000
  judged 1 threaded
  first '.name == "parse"'
}

test_a_sleep_is_seen_and_is_never_cut_short() { # slow
  side old
  side new -DNAP_US=5000
  judged 1 sleepy
  first '.name == "nap" and .through == "usleep"'
}

test_copies_name_nothing_and_a_pass_is_not_sampled() { # slow
  side old
  side new
  judged 0 plain
  holds $comparison '.commands == [] and (.cases[0] | has("explanation") | not)'
  MYELIN_EXPLAIN=Always judged 0 plain
  holds $comparison '.cases[0].explanation | .functions == [] and .samples > 100'
  says "no function's change stands clear of chance"
  MYELIN_EXPLAIN=sometimes judged 2 plain
  says MYELIN_EXPLAIN sometimes
}

test_what_cannot_be_sampled_keeps_its_verdict_and_says_why() { # slow
  side old
  side new -DSTEPS=24000
  CRASH_WHEN_SAMPLED=1 judged 1 plain
  says "could not be sampled: the " "crashed with SIGABRT"
  holds $comparison '.cases[0] | .class == "fail" and .explanation.functions == []'
  MYELIN_EXPLAIN=always judged 1 plain --explain never
  never_says "why:"
  FROM=$programs/culprits_cases.c counted new/bench -static -DSTEPS=24000 "$programs/culprits.c"
  judged 1 plain
  says "could not be sampled: the current program: it takes no preloaded library"
}

test_a_stripped_program_gets_advice() { # slow
  mkdir old new
  FROM=$programs/culprits_cases.c counted old/bench -s "$programs/culprits.c"
  FROM=$programs/culprits_cases.c counted new/bench -s -DSTEPS=24000 "$programs/culprits.c"
  judged 1 plain
  holds $comparison '.cases[0].explanation.functions == []'
  says "bench is stripped" "without -s"
}

test_names_are_there_without_binutils() { # slow
  side old -g
  side new -g -DSTEPS=24000
  PATH=/nowhere judged 1 plain
  first '.name == "parse" and .code_changed == null'
  says "objdump: cannot run"
}

test_google_benchmark_is_sampled_and_its_names_are_demangled() { # slow
  cc -O2 -DSCRIPTED_CLOCK -c "$programs/culprits.c"
  c++ -O2 -DSCRIPTED_CLOCK "$programs/culprits_google.cpp" culprits.o -lbenchmark -o old
  c++ -O2 -DSCRIPTED_CLOCK "$programs/culprits_google.cpp" culprits.o -lbenchmark -o new -DMIX_STEPS=28000
  expect 1 myelin run --harness google --enforce-budget --budget-relative 30% --against ./old -- ./new
  first '.name == "unsigned long codec::mix<unsigned long>(unsigned long)" and .code_changed'
  holds $comparison '.cases[0].explanation.frames | .[0].function == "encode(benchmark::State&)" and all(.function != "nap")'
}

test_a_command_is_sampled_with_its_children() { # slow
  echo '#include "culprits.h"
    int main(void) { uint64_t v = 1; for (int i = 0; i < 300; i++) v = work(v, 4000); return !v; }' >main.c
  cc -O2 -DSCRIPTED_CLOCK -I"$programs" main.c "$programs/culprits.c" -o old.real
  cc -O2 -DSCRIPTED_CLOCK -I"$programs" main.c "$programs/culprits.c" -o new.real -DSTEPS=44000
  # shellcheck disable=SC2016
  printf '#!/bin/sh\n"$0.real"\nexit\n' | tee old >new
  chmod +x old new
  expect 1 myelin run --harness command --enforce-budget --budget-relative 30% --against ./old -- ./new
  # On a busy machine the shell's wait can come first.
  holds $comparison 'any(.cases[0].explanation.frames[]; .function == "parse" and .current_us > 0)'
}

test_the_commands_can_be_pasted() {
  side old
  local folder=$'it\'s "$(touch ran)" `touch ran`!\nnew'
  side "$folder" -DSTEPS=24000
  contract 'cases: {plain: {dims: {start: [3, 4]}}}'
  NEW=$folder judged 1 plain --contract c.yaml --explain never
  local repeat profile
  repeat=$(grep -A1 -m1 'To repeat it:' "$OUTPUT" | tail -1)
  profile=$(jq -r '.commands[1].profile' $comparison)
  expect 1 bash -c "$repeat"
  holds $comparison '.cases | length == 1 and .[0].class == "fail"'
  same "${profile%% -- *}" "perf record --call-graph dwarf"
  profile=${profile/--time 5s/--time 10ms}
  expect 0 bash -c "${profile#* -- }"
  says "start=4"
  absent ran
}

test_by_hand_a_filter_takes_a_reported_name_and_a_time() {
  expect 0 "$PROGRAMS/culprits" --filter plain/start=7 --filter 'pl*/start=8/path=a/b' --time 20ms
  says "start=7" "start=8" "(path=a/b is not used)"
  same "$(wc -l <"$OUTPUT")" 3
  expect 124 timeout 1 "$PROGRAMS/culprits" --filter plain --time=1min
  expect 2 "$PROGRAMS/culprits" --time 5
  says "--time needs a time with its unit"
}

# A comparison whose function has a name that every format would take for markup.
hostile_comparison() {
  expect 0 myelin run -n 8 --filter plain -o a -- "$PROGRAMS/culprits"
  expect 0 myelin compare a.manifest.json a.manifest.json -o x
  # shellcheck disable=SC2016
  edit x.comparison.json '"<img src=x onerror=\"document.title=1\">|`*a*`\n::error::x" as $name
    | .commands = [{case: "plain", repeat: $name}] | .cases[0] += {
    class: "fail", absolute_delta_us: 50, explanation: {samples: 9,
    functions: [{name: $name, file: "a,b.c", line: 3, delta_us: 50, code_changed: true}],
    frames: [{function: "root", depth: 0, baseline_us: 50, current_us: 100, clear: true},
      {function: $name, depth: 1, baseline_us: 25, current_us: 75, clear: true},
      {function: "astray", depth: 7, baseline_us: 1, current_us: 1},
      {function: "steady", depth: 1, baseline_us: 25, current_us: 25}]}}'
}

test_function_names_stay_text() {
  hostile_comparison
  local format
  for format in markdown html junit; do
    expect 0 myelin report x.comparison.json --format $format
    says "&#60;img src=x"
    # Markdown has the command in an indented block, which is never markup.
    same "$(awk '/<img/ && !/^      <img/' "$OUTPUT")" ""
  done
  expect 0 myelin report x.comparison.json
  same "$(awk '/^ *::/' "$OUTPUT")" ""
  expect 0 myelin report x.comparison.json --format github
  same "$(grep -c '^::error' "$OUTPUT" || true)" 0
  says "file=a%2Cb.c,line=3"
}

# The report forbids scripts, so it is measured from a page that frames it.
test_a_browser_draws_the_flame_graph_in_light_and_dark_and_narrow() { # slow
  needs chromium
  hostile_comparison
  myelin report x.comparison.json --format html >report.html
  cat >frame.html <<'END'
<iframe src="report.html" width="360" height="900" onload="measure(contentDocument)"></iframe>
<script>
function lightness(colour) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(v => (v / 255) ** 2.2);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}
function measure(page) {
  const bars = [...page.querySelectorAll(".bar")].map(bar => {
    const style = getComputedStyle(bar), ratio = lightness(style.color) / lightness(style.backgroundColor);
    return {width: bar.parentNode.offsetWidth, top: bar.offsetTop, fill: style.backgroundColor, ratio};
  });
  const top = page.documentElement;
  document.body.textContent = JSON.stringify({bars, images: page.images.length, spill: top.scrollWidth - top.clientWidth});
}
</script>
END
  local scheme
  for scheme in 0 1; do
    timeout 120 chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile --allow-file-access-from-files \
      --blink-settings=preferredColorScheme=$scheme --dump-dom frame.html 2>/dev/null | grep -o '{"bars.*}' >seen.json
    holds seen.json '.images == 0 and .spill == 0 and (.bars | length == 3 and .[1].fill != .[2].fill
      and (.[1].width / .[0].width - 0.75 | fabs) < 0.01 and .[1].top > .[0].top and .[1].top == .[2].top)'
    holds seen.json "all(.bars[].ratio; if $scheme == 0 then . > 4.5 else . < 1 / 4.5 end)"
  done
}

test_a_long_list_of_parameters_is_left_out_of_a_report() {
  cp "$SOURCE/tests/released/0.2/files/explained.comparison.json" .
  edit explained.comparison.json '(.cases[].explanation // empty).functions[0] |=
    (.name = "(anonymous namespace)::a::format(std::basic_string<char> const&, void (*)(int), long) const" | .through = "put(char)")'
  expect 0 myelin report explained.comparison.json
  says "why: (anonymous namespace)::a::format(...) const" "mostly in put(char)"
}

run_tests "$@"
