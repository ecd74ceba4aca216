# shellcheck shell=bash
# Ways of making a command go wrong.
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# all_whole FOLDER: every result in it is one JSON object.
all_whole() {
  local files=("$1"/*.json)
  [[ ! -e ${files[0]} ]] || same "$(jq -s 'map(objects) | length' "${files[@]}")" ${#files[@]}
}

# Whatever a command starts inherits its environment, and is found by that.
none_is_marked() { ! grep -qsF "STARTED_BY=$OUTPUT" /proc/[0-9]*/environ; }

# kill_at_random COUNT CHECK COMMAND...: sends SIGKILL at seeded moments within the command's usual
# time, until COUNT have found it running. After each, nothing is left alive and CHECK holds.
kill_at_random() {
  local began=${EPOCHREALTIME/[.,]/} killed=0 code
  expect 0 "${@:3}"
  local usual_us=$((${EPOCHREALTIME/[.,]/} - began))
  RANDOM=7
  while ((killed < $1)); do
    code=0
    { STARTED_BY=$OUTPUT timeout --foreground -s KILL "$((1 + usual_us * RANDOM / 32768))e-6" "${@:3}" || code=$?; } >"$OUTPUT" 2>&1
    ((code == 0 || code == 124 || code == 137)) || fail "exit $code: ${*:3}"
    killed=$((killed + (code != 0)))
    eventually none_is_marked
    "$2"
  done
}

# at_each_write FAULT CHECK COMMAND...: runs the command once for each system call by which it
# changes a file, with strace injecting the fault into that call. CHECK sees the exit code in $code.
at_each_write() {
  local call count code injected=0
  for call in ${CALLS:-write fsync /^rename /^unlink}; do
    for ((count = 1; ; count++)); do
      code=0
      # The leak checker does not work under strace.
      { ASAN_OPTIONS=detect_leaks=0 strace -o "$OUTPUT.calls" -e trace="$call" \
        -e inject="$call:$1:when=$count" "${@:3}" || code=$?; } >"$OUTPUT" 2>&1
      (($(grep -c '^[a-z]' "$OUTPUT.calls" || true) >= count)) || break
      injected=$((injected + 1))
      "$2"
    done
  done
  ((injected)) || fail "nothing was injected into: ${*:3}"
}

# small_disk FOLDER: mounts 1 MiB there. The test starts again in a mount namespace of its own, or
# skips where the system allows none.
small_disk() {
  if [[ ! ${OWN_MOUNTS:-} ]]; then
    unshare --map-root-user --mount true || exit 77
    OWN_MOUNTS=1 exec unshare --map-root-user --mount bash "$SCRIPT" "${FUNCNAME[1]}"
  fi
  mkdir -p "$1"
  mount -t tmpfs -o size=1m none "$1"
  # shellcheck disable=SC2064
  trap "umount --lazy $(printf %q "$PWD/$1")" EXIT
}

fill_disk() { cat /dev/zero >"$1/.filler" 2>/dev/null || true; }

# Root ignores modes, unless it gives up the right to.
unprivileged() {
  if ((EUID)); then "$@"; else setpriv --bounding-set=-dac_override --inh-caps=-all "$@"; fi
}
