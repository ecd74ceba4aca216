# shellcheck shell=bash
# What the tests of GPU runs share.
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
# shellcheck disable=SC2034
manifest=benchmark_results.manifest.json comparison=benchmark_results.comparison.json

# habits CODE [OPTION...]: runs programs/gpu_habits.c, with c.yaml if there is one.
habits() {
  [[ -e c.yaml ]] || contract 'run: {processes: 3, samples: 12}'
  expect "$1" myelin run --contract c.yaml "${@:2}" -- "$PROGRAMS/gpu_habits"
}

# against CODE COPY [OPTION...]: an enforced paired run of a copy with that name.
against() {
  [[ -e c.yaml ]] || contract
  cp "$PROGRAMS/gpu_habits" old
  # A byte more, or the two would get only a short look.
  { cat old && echo; } | install /dev/stdin "$2"
  expect "$1" myelin run --contract c.yaml --enforce-budget "${@:3}" --against ./old -- "./$2"
}

contexts() { wc -l <contexts-1; }
