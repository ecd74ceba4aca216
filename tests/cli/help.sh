#!/usr/bin/env bash
# The man page, the completion and the manual keep up with --help.
source "$(dirname "$0")/../lib.sh"
# shellcheck source=/dev/null
source "$SOURCE/src/cli/completion.bash"

# completes WORD...: the last word is the one being typed.
completes() {
  COMP_WORDS=("$MYELIN" "$@")
  COMP_CWORD=$#
  _myelin "$MYELIN" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

test_completion() {
  same "$(completes c)" "compare check calibrate"
  same "$(completes run --aga)" "--against --against-contract"
  same "$(completes check --o)" "--output"
  same "$(completes hi)/$(completes history f)/$(completes history add --p)" history/fill/--push
  same "$(completes history show --format j)" json
  same "$(completes report --format j)" junit
  same "$(completes run --harness = g)" google
  same "$(completes run --contract '')" ""
  same "$(completes run -- program --)" ""
  expect 2 myelin report x --format none
  says "$(completes report --format '' | sed 's/ /, /g')"
  expect 2 myelin probe --device none
  says "$(completes probe --device '' | sed 's/ /, /g')"
}

test_the_man_page_and_the_manual_have_every_command_option_and_variable() {
  local command name count=0
  groff -man -ww -Tascii -P-cbou -rHY=0 -rLL=200n "$SOURCE/docs/myelin.1" >page 2>warnings
  same "$(<warnings)" ""
  while read -r command; do
    # `run` shares the options of `compare`, whose section follows.
    sed -n "/^   myelin $command /,/^   myelin \(${command/run/accept}\|[^c]\|c[^o]\)/p" page >section
    grep -qF "\`${command% *}" "$SOURCE/docs/command-line.md" || fail "command-line.md lacks $command"
    # shellcheck disable=SC2086
    for name in $(completes $command --); do
      [[ $name == --help ]] || grep -qwF -- "$name" section || fail "the man page lacks $command $name"
      count=$((count + 1))
    done
  done < <(myelin --help | sed -nE 's/^  ([a-z]+( [a-z]+)?)  .*/\1/p')
  ((count > 90))
  while read -r name; do
    same "$(grep -lw "$name" page "$SOURCE/docs/command-line.md" | wc -l) $name" "2 $name"
  done < <(grep -rhoP '(getenv\(|environment_\w+\(\S+ )"\KMYELIN_\w+' "$SOURCE/src")
}

test_links_in_the_manual_lead_somewhere() {
  local page link file
  for page in "$SOURCE"/{README.md,CHANGELOG.md,docs/*.md}; do
    while read -r link; do
      file=${link%#*}
      file=$(dirname "$page")/${file:-$(basename "$page")}
      [[ -e $file ]] || fail "$page: no $link"
      [[ $link != *#* ]] || sed -nE '/^#+ /{s/^#+ //; s/[^A-Za-z0-9_ -]//g; s/ /-/g; p}' "$file" | grep -ix -- "${link#*#}" >/dev/null ||
        fail "$page: no heading for $link"
    done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page" || true)
  done
}

run_tests "$@"
