#!/usr/bin/env bash
# A folder of results may come from a fork. Nothing outside it is read or written on its word.
source "$(dirname "$0")/../lib.sh"
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid

# A read of a FIFO would never end.
bounded() { timeout 60 "$MYELIN" "$@"; }

set_up() {
  git init -q .
  git commit -q --allow-empty -m first
  mkdir outside
  cp "$SOURCE"/tests/released/0.2/files/results/{run.id,bench.speed.started,speed.*} outside
  echo 1/1 >outside/shard
  cp outside/speed.comparison.json outside/@project.comparison.json
}

# plant KIND FILE: results/ is a copy of outside/, but for one file that is a link or a FIFO.
plant() {
  rm -rf results
  cp -r outside results
  rm "results/$2"
  if [[ $1 == link ]]; then ln -s "../outside/$2" "results/$2"; else mkfifo "results/$2"; fi
}

all_refuse() {
  local command
  for command in 'report' 'accept --to kept/' 'history add --commit HEAD'; do
    # shellcheck disable=SC2086
    expect 2 bounded $command "$1"
    says "$2"
  done
  absent kept
}

test_links_and_fifos_are_not_read() {
  set_up
  local kind file
  for kind in link fifo; do
    plant $kind run.id
    all_refuse results "run.id: is not a regular file inside its folder"
    plant $kind speed.manifest.json
    rm results/run.id
    all_refuse results "speed.manifest.json: is not a regular file"
    expect 2 bounded history add --commit HEAD results/speed.comparison.json
    says "speed.manifest.json: is not a regular file"
    for file in {speed,@project}.comparison.json; do
      plant $kind "$file"
      expect 0 bounded report results
      says "left no result" "$file: is not a regular file"
    done
    for file in bench.speed.started speed.manifest.json; do
      plant $kind $file
      expect 0 bounded report results
      says "its marker is damaged"
      expect 2 bounded accept --to kept/ results
      says "left no result to record"
    done
    plant $kind shard
    bounded report results --shards 1 >with 2>&1 || echo $? >>with
    rm results/shard
    bounded report results --shards 1 >without 2>&1 || echo $? >>without
    diff with without
  done
}

test_a_linked_folder_is_read_only_when_named() {
  set_up
  mkdir results
  ln -s ../outside results/job
  expect 2 bounded report results
  says "job: is a link"
  expect 2 bounded history add --commit HEAD results
  says "job: is a link"
  expect 0 bounded report results/job
  ln -s . outside/again
  expect 2 bounded history add --commit HEAD outside
  says "again: is a link"
}

test_accept_follows_only_a_note_that_was_written_here() {
  expect 0 myelin run --name speed --harness command -n 5 --results mine --baseline baselines/ -- true
  cp -a mine theirs
  expect 2 myelin accept theirs
  says "is not known to be from the last run in this very folder"
  printf %s "$PWD/planted.json" >theirs/.speed.manifest.json.store
  expect 2 myelin accept theirs
  expect 2 myelin accept theirs/speed.manifest.json
  absent planted.json
  absent baselines
  rm theirs/.speed.manifest.json.store
  mkfifo theirs/.speed.manifest.json.store
  expect 2 bounded accept theirs
  expect 0 bounded accept theirs --to chosen/
  expect 0 myelin accept mine
  says "recorded $PWD/baselines/speed/"
}

test_accept_does_not_write_a_gate_over_a_file() {
  mkdir theirs
  cp "$SOURCE/tests/released/0.1/files/sm_90.gate.json" theirs
  echo mine >precious
  printf %s "$PWD/precious" >theirs/.sm_90.gate.json.store
  expect 2 myelin accept theirs
  says "is not known to be from the last run"
  same "$(<precious)" mine
}

run_tests "$@"
