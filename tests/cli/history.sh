#!/usr/bin/env bash
# Storing results in git, and showing them.
source "$(dirname "$0")/../lib.sh"
source "$(dirname "$0")/../history.bash"

add() { expect "$1" env -C "${IN:-repo}" "$MYELIN" history add "${@:2}"; }
show() { expect "$1" env -C "${IN:-repo}" "$MYELIN" history show "${@:2}"; }
shows() { show 0 --format json && holds "$OUTPUT" "$1"; }

# Twenty commits, of which the thirteenth and those after it are a fifth slower.
with_a_step() {
  commits repo 20
  local i
  # File names sort in another order than the commits.
  for i in {0..19}; do result "r$((i * 7 % 20))" "${ids[i]}" "$((i < 12 ? 100 : 120)).$((i % 3))"; done
  add 0 "$PWD"/r*.json
}
step_is_found() { shows ".series[0] | .points == ${1:-20} and .drift == null and (.steps | length == 1 and .[0].commit == \"${ids[12]}\")"; }

with_a_remote() {
  git clone -q --bare repo remote
  git -C repo remote add origin ../remote
}

test_results_are_kept_outside_the_branches_and_only_once() {
  with_a_step
  says "added 20 results"
  echo staged >repo/new && git -C repo add new && echo edited >>repo/file
  local before
  state() { cat repo/.git/index repo/.git/config repo/file | cksum && git -C repo for-each-ref && ls -A repo; }
  before=$(state)
  add 0 ../r3.manifest.json ../r3.manifest.json
  says "added 0 results" "had been added before"
  same "$(state)" "$before"
  same "$(git -C repo ls-tree -r refs/myelin/history names | wc -l)" 1
  step_is_found
  holds "$OUTPUT" '.series[0] | .name == "speed/hash" and (.steps[0].relative_delta - 0.2 | fabs) < 0.005'
  git -C repo fsck --strict --no-dangling
}

test_every_format_shows_the_step_with_a_link_and_no_token() {
  with_a_step
  git -C repo remote add origin https://user:hunter2@example.invalid/team/demo.git
  show 0
  says "▁▁▁▇" "step +20.0%" "${ids[12]::12}" "Change 13" "myelin bisect ${ids[8]::12}..${ids[15]::12} --build build --filter hash"
  local format
  for format in markdown html; do
    show 0 --format $format
    says "https://example.invalid/team/demo/commit/${ids[12]}"
    never_says hunter2
  done
  git -C repo remote set-url origin git@example.invalid:team/demo
  show 0 --format markdown
  says "(https://example.invalid/team/demo/commit/"
  show 2 --commit-url javascript:x
  show 0 --format csv --output ../all.csv
  expect 0 myelin history show --from all.csv --format json
  holds "$OUTPUT" ".series[0].steps[0].commit == \"${ids[12]}\""
}

test_machines_configurations_and_a_matrix_of_flags_stay_apart() {
  commits repo 6
  local i
  for i in {0..5}; do
    result "a$i" "${ids[i]}" 100
    CPU=two result "b$i" "${ids[i]}" 200
    TYPE=Debug FLAGS=-O$((i / 3)) result "c$i" "${ids[i]}" $((i < 3 ? 900 : 300))
    CPU=two FLAGS=-mavx2 result "d$i" "${ids[i]}" 50
  done
  add 0 "$PWD"
  shows '([.series[].latest] | sort) == [50, 100, 200, 300] and all(.series[]; .points == 6) and [.series[].steps | length] == [1, 0, 0, 0]'
}

test_metrics_and_kernel_resources_are_kept() {
  commits repo 2
  local i
  for i in 0 1; do
    mkdir "run$i"
    result "run$i/speed" "${ids[i]}" 100
    edit "run$i/speed.manifest.json" ".run_id = \"$i\" | .cases[0].metrics = [
      {metric: \"allocations\", unit: \"allocations\", exact: true, samples: 1, values: [$i]},
      {metric: \"ratio\", unit: \"\", higher_is_better: true, exact: true, samples: 1, values: [$((3 - i))]}]"
    echo "{\"schema_version\": 1, \"name\": \"k\", \"kind\": \"kernels\", \"status\": \"pass\", \"findings\": [], \"run_id\": \"$i\", \"kernels\": [
      {\"name\": \"gemv\", \"arch\": \"sm_90\", \"registers\": $((32 + i))}, {\"name\": \"gemv\", \"arch\": \"sm_80\", \"registers\": 20}]}" >"run$i/k.gate.json"
  done
  add 0 ../run0 ../run1
  shows '[.series[] | select(.steps != []) | .name] == ["speed/hash: allocations", "speed/hash: ratio", "k/gemv (sm_90): registers"] and (.series | length) == 5'
}

test_what_belongs_to_no_commit_is_refused() {
  commits repo 2
  show 2
  says "has no history" "--fetch origin"
  result good "${ids[0]}" 1 && result dirty "${ids[1]}" 1 && result smoke "${ids[1]}" 1
  edit dirty.manifest.json '.git.dirty = true'
  edit smoke.manifest.json '.smoke = true'
  add 2 ../good.manifest.json ../dirty.manifest.json
  says dirty.manifest.json "uncommitted changes" --commit
  add 2 ../smoke.manifest.json
  says "smoke run" "no measurement"
  add 2 ../absent.json
  show 2
  add 0 ../dirty.manifest.json --commit HEAD~
  echo '{"context": {}, "benchmarks": [{"name": "BM_x", "run_type": "iteration", "iterations": 1, "real_time": 5, "cpu_time": 5, "time_unit": "us"}]}' >google.json
  add 0 ../google.json
  says "taken to be of HEAD"
  shows '[.series[].name] == ["google/BM_x", "speed/hash"]'
  IN=. add 2 good.manifest.json
  says "git repository"
}

test_sixteen_writers_at_once_lose_nothing() { # slow
  commits repo 1
  with_a_remote
  local i writers=()
  for i in {1..16}; do
    git clone -q remote "w$i"
    result "r$i" "${ids[0]}" 1 "case$i"
    result "s$i" "${ids[0]}" 1 "local$i"
  done
  for i in {1..16}; do
    env -C "w$i" "$MYELIN" history add "../r$i.manifest.json" --push origin >/dev/null &
    writers+=($!)
    env -C repo "$MYELIN" history add "../s$i.manifest.json" >/dev/null &
    writers+=($!)
  done
  for i in "${writers[@]}"; do wait "$i"; done
  IN=remote shows '.series | length == 16'
  show 0 --fetch origin --format json
  holds "$OUTPUT" '(.series | length == 32) and .warnings == []'
  git -C remote fsck --strict --no-dangling
}

test_a_writer_that_is_killed_harms_nothing() { # slow
  with_a_step
  with_a_remote
  local i
  for i in {1..15}; do
    result "k$i" "${ids[0]}" 1 "case$i"
    (timeout -s KILL "$(printf 0.%03d $((i * 6)))" env -C repo "$MYELIN" history add "../k$i.manifest.json" --push origin) &>/dev/null || true
    step_is_found
  done
  # As git leaves it, if it is killed in the instant that it moves the ref.
  touch repo/.git/refs/myelin/history.lock
  add 0 "$PWD"/k*.json --push origin
  IN=remote shows '(.series | length == 16) and .warnings == []'
  git -C repo fsck --strict --no-dangling
}

test_a_refused_push_keeps_the_runs_for_the_next() {
  with_a_step
  with_a_remote
  printf '#!/bin/sh\necho read only >&2\nexit 1\n' | tee remote/hooks/pre-receive >repo/.git/hooks/pre-push
  chmod +x remote/hooks/pre-receive repo/.git/hooks/pre-push
  result more "${ids[0]}" 1 more
  add 2 ../more.manifest.json --push origin
  says "read only" "safe in this clone" "contents: write" "history add --push"
  rm remote/hooks/pre-receive
  add 2 --push '--upload-pack=touch ran'
  absent repo/ran
  add 0 --push origin
  IN=remote shows '.series | length == 2'
}

test_a_shallow_clone_adds_and_shows_in_order() {
  with_a_step
  commits repo 1
  with_a_remote
  add 0 --push origin
  git clone -q --depth 1 "file://$PWD/remote" shallow
  result last "${ids[20]}" 120
  IN=shallow add 0 ../last.manifest.json --push origin
  IN=shallow step_is_found 21
  says "shallow" "git fetch --unshallow"
  # The same run, from a clone that knows more of its commit.
  add 0 ../last.manifest.json --push origin
  step_is_found 21
  same "$(git -C remote ls-tree -r refs/myelin/history runs | wc -l)" 21
}

test_a_rewritten_branch_keeps_its_runs_and_another_branch_stays_out() {
  with_a_step
  git -C repo branch old
  git -C repo reset -q --hard "${ids[9]}"
  shows '.series[0] | .points == 10 and .steps == []'
  says "history show BRANCH"
  show 0 old
  says "step +20.0%"
  git -C repo branch -qD old
  git -C repo reflog expire --expire=now --all && git -C repo gc -q --prune=now
  step_is_found
  says "rewritten" "history fill"
  show 2 nowhere
}

test_a_reworded_commit_takes_over_its_run() {
  commits repo 2
  result a "${ids[1]}" 1
  add 0 ../a.manifest.json
  git -C repo commit -q --amend -m Reworded
  show 0 --format csv
  says "$(git -C repo rev-parse HEAD)"
  never_says warning
}

# replace PATH TEXT: in the history of repo.
replace() {
  printf 'commit refs/myelin/history\ncommitter a <a@b> 1 +0000\ndata 0\nfrom refs/myelin/history^0\nM 644 inline %s\ndata %s\n%s\n' "$1" "${#2}" "$2" |
    git -C repo fast-import --quiet
}

test_a_damaged_record_is_named_and_can_be_mended() {
  with_a_step
  local paths blob
  mapfile -t paths < <(git -C repo grep -lE "\"commit\": ?\"(${ids[0]}|${ids[1]}|${ids[2]})" refs/myelin/history | cut -d: -f2)
  replace "${paths[0]}" '{"schema_version": 1, "comm'
  replace runs/00/later.json '{"schema_version": 2}'
  step_is_found 19
  says "${paths[0]}" "cut short" "use a newer myelin" "add its result again"
  add 0 "$PWD"/r*.json
  says "added 1 result"
  step_is_found
  blob=$(git -C repo rev-parse "refs/myelin/history:${paths[1]}")
  truncate -s 40 "$(find "repo/.git/objects/${blob::2}/${blob:2}" -exec chmod u+w {} \; -print)"
  step_is_found 19
  says "${paths[1]}"
  echo nonsense >repo/.git/refs/myelin/history
  show 2
  says "is damaged" "--fetch origin"
}

run_tests "$@"
