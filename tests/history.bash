# shellcheck shell=bash
# Repositories and results for the history's tests and benchmarks.
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid

# commits FOLDER COUNT: adds commits that each change a file, and sets `ids` to all, oldest first.
commits() {
  [[ -e $1/.git ]] || git init -q -b main "$1"
  local i
  for ((i = 0; i < $2; i++)); do
    echo "$RANDOM $i" >>"$1/file"
    git -C "$1" add file
    git -C "$1" commit -qm "Change $(wc -l <"$1/file")"
  done
  # shellcheck disable=SC2034
  mapfile -t ids < <(git -C "$1" rev-list --reverse HEAD)
}

# result NAME COMMIT MICROSECONDS [CASE]: writes NAME.manifest.json.
result() {
  cat >"$1.manifest.json" <<END
{"schema_version": 1, "benchmark": "speed", "timestamp": "2026-01-01T00:00:00Z", "git": {"commit": "$2", "dirty": false},
 "toolchain": {"host_arch": "x86_64", "cpu_model": "${CPU:-one}", "build_type": "${TYPE:-Release}", "flags": ["${FLAGS:--O3}"]},
 "features": [], "device": {}, "power_clock": {},
 "cases": [{"name": "${4:-hash}", "samples": 1, "samples_us": [$3]}]}
END
}
