#!/usr/bin/env bash
# The examples in the README and the getting-started page, as they are printed there.
source "$(dirname "$0")/consumer.bash"

# follow: reads Markdown. A block of code goes to the file that the paragraph before it starts with,
# and each line of a block of shell is run, and has to fail if it ends in "# fails".
follow() {
  local line file kind="" code
  while IFS= read -r line; do
    if [[ $line == '```'* ]]; then
      kind=${line#'```'}
      [[ ! $kind || $kind == sh ]] || : >"$file"
    elif [[ $kind == sh ]]; then
      code=0
      [[ $line != *'# fails' ]] || code=8
      expect $code bash -c "$line" </dev/null
      cat "$OUTPUT" >>../transcript
    elif [[ $kind ]]; then
      echo "$line" >>"$file"
    elif [[ $line =~ ^\`([A-Za-z]+\.[a-z]+)\` ]]; then
      file=${BASH_REMATCH[1]}
    fi
  done
  expect 0 cat ../transcript
}

installed() {
  expect 0 cmake --install "$BUILD" --prefix ~/.local
  mkdir project
  cd project
}

test_the_readme() {
  installed
  sed -n '/^## In your project/,/^## [^I]/p' "$SOURCE/README.md" | grep -v -- --install >../page
  # shellcheck disable=SC2016
  (($(sed -n '/^```/,/^```/p' ../page | grep -cv '^```') < 29))
  follow <../page
  says "recorded" "speed: "
  holds build/myelin-results/speed.comparison.json '.cases[0].name == "hash"'
}

test_getting_started() {
  installed
  # Beside other tests, a case could be noisy and so get no verdict.
  sed '/^budget:/s/}/, noisy_dispersion: 10000%}/' "$SOURCE/docs/getting-started.md" >../page
  follow <../page
  says "ran, with nothing to compare" "got a paired run against its commit" "count/size=262144: slower by"
}

run_tests "$@"
