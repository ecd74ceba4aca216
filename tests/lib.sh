# shellcheck shell=bash
# What the shell tests share. A test is a function named test_*; `run_tests` runs each in an empty
# folder, with a space in its path, and stops it at its first failing command.

SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034
SCRIPT=$(realpath "$0")
BUILD=${BUILD:-$SOURCE/build/test}
MYELIN=${MYELIN:-$BUILD/bin/myelin}
PROGRAMS=${PROGRAMS:-$BUILD/tests}
CLOCK=real
unset "${!MYELIN_@}" "${!CTEST_@}"
# It takes seconds for each case that fails, so only its own tests have it.
export MYELIN_EXPLAIN=never

myelin() { "$MYELIN" "$@"; }

fail() {
  echo "line ${BASH_LINENO[*]}: $*"
  [[ ! -f $OUTPUT ]] || tail -n 60 "$OUTPUT"
  exit 1
}

# expect CODE COMMAND...: runs the command and keeps what it prints for `says`.
expect() {
  local wanted=$1 code=0
  shift
  "$@" >"$OUTPUT" 2>&1 || code=$?
  ((code == wanted)) || fail "exit $code, not $wanted: $*"
}

# Reports wrap their lines, so white space does not count.
flat() { tr -s '[:space:]' ' ' <"$OUTPUT"; }

says() {
  local text
  for text; do [[ $(flat) == *"$text"* ]] || fail "the output lacks: $text"; done
}

never_says() { [[ $(flat) != *"$1"* ]] || fail "the output has: $1"; }

# holds FILE FILTER: the jq filter is true of the file.
holds() { [[ $(jq "$2" "$1") == true ]] || fail "$1 fails $2: $(jq -c 'del(..|.samples_us?)' "$1" | head -c 3000)"; }

same() { [[ $1 == "$2" ]] || fail "'$1' is not '$2'"; }

absent() { [[ ! -e $1 ]] || fail "$1 exists"; }

# edit FILE FILTER: rewrites a JSON file.
edit() { jq "$2" "$1" >"$1.new" && mv "$1.new" "$1"; }

# contract LINE...: writes c.yaml.
contract() { printf '%s\n' 'version: 1' "$@" >c.yaml; }

# eventually COMMAND...: waits two minutes or more for the command to succeed.
eventually() {
  local try
  for ((try = 0; try < 2400; try++)); do
    if "$@"; then return; fi
    sleep 0.05
  done
  fail "never true: $*"
}

# all_dead FILE: no process listed in the file is still running.
all_dead() {
  local pid
  while read -r pid; do
    if grep -qs '^State:.[^Z]' "/proc/$pid/status"; then return 1; fi
  done <"$1"
}

# fake_gpu [FOLDER]: from here on, the stand-ins in tests/fakes are the driver.
# shellcheck disable=SC2120
fake_gpu() {
  export LD_LIBRARY_PATH=$PROGRAMS/fakes/${1:-driver}:$PROGRAMS/fakes/driver FAKE_GPU_STATE=$PWD MYELIN_LOCK_DIR=$PWD
  export PATH=$PROGRAMS/fakes/driver:$PATH
  unset CUDA_VISIBLE_DEVICES
}

# scripted_clock: from here on, the runner's time is that of programs/runner_clock.c. A script that
# sets CLOCK=scripted starts each of its tests so.
scripted_clock() {
  # LD_PRELOAD takes no path with a space.
  ln -sf "$PROGRAMS/librunner_clock.so" "$OUTPUT.clock"
  export LD_PRELOAD=${RUNNER_CLOCK:-$OUTPUT.clock}
}

# real_clock: for a test that waits for one of the runner's timeouts.
real_clock() { unset LD_PRELOAD; }

# needs PROGRAM: skips the test where it is not installed.
needs() { command -v "$1" >/dev/null || exit 77; }

# Arguments pick tests by name.
run_tests() {
  local name folder passed=0 failed=0 skipped=0 code
  local names=("$@")
  (($#)) || mapfile -t names < <(compgen -A function test_)
  for name in "${names[@]}"; do
    folder=$(mktemp -d)
    OUTPUT=$folder/output
    mkdir "$folder/a b"
    (
      set -eEuo pipefail
      trap 'echo "line $LINENO failed: $BASH_COMMAND"; exit 1' ERR
      cd "$folder/a b"
      # Away from the user's own hardware profile.
      export HOME=$folder/home XDG_CONFIG_HOME=
      # No test waits for another.
      export MYELIN_LOCK_DIR=$folder
      [[ $CLOCK != scripted ]] || scripted_clock
      "$name"
    )
    code=$?
    rm -rf "$folder"
    if ((code == 77)); then
      echo "SKIPPED $name"
      skipped=$((skipped + 1))
    elif ((code)); then
      echo "FAILED $name"
      failed=$((failed + 1))
    else
      passed=$((passed + 1))
    fi
  done
  echo "$passed passed, $failed failed, $skipped skipped"
  ((passed || failed || !skipped)) || exit 77
  ((passed && !failed))
}
