# shellcheck shell=bash
# Completion for myelin. Commands and options come from --help, and anything else is a file.

_myelin() {
  local word=$2 myelin=${1/#\~/$HOME} command=("${COMP_WORDS[1]}") choices previous=$3
  # In --format=ht, bash makes a word of the "=".
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ ${command[0]} != history ]] || command+=("${COMP_WORDS[2]}")
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$myelin" --help 2>/dev/null | awk '/^  [a-z]/ && !seen[$1]++ { print $1 }')"
  elif ((COMP_CWORD == ${#command[@]})); then
    choices=$("$myelin" history --help 2>/dev/null | awk '/^  [a-z]/ { print $2 }')
  elif [[ " ${COMP_WORDS[*]::COMP_CWORD} " == *" -- "* ]]; then
    return 0
  elif [[ $previous == --format || $previous == --harness || $previous == --device ]]; then
    choices=$("$myelin" "${command[@]}" --help 2>/dev/null | sed -nE "s/,|\(default\)//g; s/^ +$previous [A-Z]+//p")
  elif [[ $word == -* ]]; then
    choices=$("$myelin" "${command[@]}" --help 2>/dev/null | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p')
  else
    return 0
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _myelin myelin
