# shellcheck shell=bash
# How long each refusal of oversize input takes under a 1 GiB cap.
source "$SOURCE/tests/oversize.bash"

refused() {
  ulimit -v $((1024 * 1024))
  { "$MYELIN" "${@:2}" 2>&1 || true; } | grep -F "$1"
}

time_refusal() {
  row "$1" "$(for _ in {1..5}; do seconds refused "${@:2}"; done | median)" 1 s "under 1"
}

heading Refusal Allowed
SAMPLES=100 each_oversize time_refusal
