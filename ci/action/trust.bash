# shellcheck shell=bash
# In a container job the checkout belongs to another user, and git refuses to read it. This trusts the
# job's own repositories in a copy of git's global settings, and fails if there was no need to.
trust_the_checkout() {
  local entry refused=() settings
  [[ -d ${GITHUB_WORKSPACE:-} ]] || return 1
  while IFS= read -rd '' entry; do
    git -C "${entry%/*}" rev-parse 2>/dev/null || refused+=("$(realpath "${entry%/*}")")
  done < <(find "$GITHUB_WORKSPACE" -name myelin-base -prune -o -name .git -prune -print0 2>/dev/null)
  ((${#refused[@]})) || return 1
  settings=$(mktemp -p "${RUNNER_TEMP:-${TMPDIR:-/tmp}}")
  git config --file "$settings" include.path "${GIT_CONFIG_GLOBAL:-$HOME/.gitconfig}"
  for entry in "${refused[@]}"; do git config --file "$settings" --add safe.directory "$entry"; done
  export GIT_CONFIG_GLOBAL=$settings
}
