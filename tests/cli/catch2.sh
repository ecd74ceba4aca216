#!/usr/bin/env bash
# CATCH2 may name a build of programs/catch2.cpp with another version of the library.
source "$(dirname "$0")/../lib.sh"
CLOCK=scripted
program=${CATCH2:-$PROGRAMS/catch2}
manifest=benchmark_results.manifest.json
parse='parse <a>, "b" & [c]/small/text'

test_every_benchmark_is_a_case_and_a_failed_test_fails() {
  expect 0 myelin run --harness catch2 -n 2 -- "$program" -r console
  same "$(jq -r '.cases[].name' $manifest)" "$parse"$'\nsort/numbers\nsort/numbers#2'
  holds $manifest '.cases | all(.samples == 2) and .[2].min_us > .[1].min_us and (.[1].source.file | endswith("catch2.cpp"))'
  WRONG=1 expect 1 myelin run --harness catch2 -n 1 -- "$program"
  says "sort: its test failed: !getenv"
  holds $manifest '(.cases | length) == 1'
  expect 0 myelin run --harness catch2 --list -- "$program" sort
  same "$(<"$OUTPUT")" $'sort/numbers\nsort/numbers#2'
  expect 1 myelin run --harness catch2 -- true
  says "is it a Catch2 program?"
  # shellcheck disable=SC2016
  printf '#!/usr/bin/env bash\ntruncate -s 17M "${*: -1}"\n' >large
  chmod +x large
  expect 1 myelin run --harness catch2 -- ./large
  says "limit of 16 MiB"
}

test_the_value_of_an_option_chooses_no_tests() {
  expect 0 myelin run --harness catch2 --list -- "$program" --rng-seed 5 --order lex
  says "$parse" "sort/numbers#2"
}

# The report is version 3's, which Debian does not have.
test_a_test_that_skips_is_a_skipped_case() {
  cat >skips <<'END'
#!/usr/bin/env bash
echo '<Catch2TestRun><TestCase name="gpu"><Skip line="3"> no device </Skip><OverallResult success="true" skips="1"/></TestCase></Catch2TestRun>' >"${*: -1}"
exit 4
END
  chmod +x skips
  expect 77 myelin run --harness catch2 -- ./skips
  holds $manifest '[.skipped[].name] == ["gpu"]'
  says "no device"
}

test_a_slowdown_fails_paired() {
  cp "$program" old
  cp "$program" new
  echo >>new
  expect 1 myelin run --harness catch2 --filter 'parse*' --enforce-budget --budget-relative 50% --time-limit 2min --against ./old -- ./new
  says "$parse: slower by"
}

run_tests "$@"
