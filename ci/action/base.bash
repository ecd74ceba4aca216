# shellcheck shell=bash
# Prints what this event is to be compared with, or nothing for stored baselines.
choose_base() {
  case ${INPUT_AGAINST:-auto} in
    baseline) ;;
    auto)
      if [[ ${GITHUB_EVENT_NAME:-} != merge_group ]]; then
        echo "${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}"
      # In a merge queue, the base is the branch with all that is queued ahead of this change.
      elif ! grep -osP '"base_sha":\s*"\K[0-9a-f]+' "${GITHUB_EVENT_PATH:-/dev/null}"; then
        echo "::error title=myelin::The merge queue's event names no base; set the input 'against'." >&2
        return 1
      fi
      ;;
    *) echo "$INPUT_AGAINST" ;;
  esac
}

# True for a project whose myelin.yaml has a `build` line.
has_own_build() { grep -qsE "^[^ #a-z]*build[\"']? *:" myelin.yaml; }

# source_of BUILD
source_of() {
  if has_own_build; then echo .; else sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$1/CMakeCache.txt"; fi
}
