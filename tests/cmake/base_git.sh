#!/usr/bin/env bash
# The base of a clone that is not plain: with git-lfs, partial, sparse, in reftable, or with hooks.
# shellcheck disable=SC2016
source "$(dirname "$0")/consumer.bash"

global_config() { export GIT_CONFIG_GLOBAL=$PWD/gitconfig && git config --global "$@"; }

# Commits the change on a branch, and replaces src/ with a clone that has these options.
clone_change() {
  git -C src checkout -qb change
  echo >>src/work.c
  commit src
  git init -q --bare -b change origin
  git -C origin config uploadpack.allowFilter true
  git -C src remote add origin "file://$PWD/origin"
  git -C src push -q origin main change
  rm -rf src
  git clone -q "$@" "file://$PWD/origin" src
}

ready() { configure && build; }

# in_base FILE: its path in the export of origin/main.
in_base() { find "build/myelin-base/$(git -C src rev-parse --short=12 origin/main)"* -path "*/$1" -print -quit; }

is_pointer() { grep -q '^oid sha256:' "$1" || fail "'$1' is no pointer"; }

# The change keeps, edits, removes and adopts a large file.
with_lfs() {
  needs git-lfs
  global_config init.defaultBranch main
  git lfs install --skip-repo >/dev/null
  uses 'add_library(work work.c)'
  echo '*.bin filter=lfs -text' >src/.gitattributes
  local name
  for name in kept.bin 'edited "1".bin' removed.bin adopted.dat; do echo "old $name" >"src/$name"; done
  commit src
  echo new >'src/edited "1".bin'
  rm src/removed.bin
  echo '*.dat filter=lfs -text' >>src/.gitattributes
  git -C src add --renormalize adopted.dat
  clone_change
}

test_a_checkout_with_pointers_gives_a_base_with_pointers_and_needs_no_remote() {
  GIT_LFS_SKIP_SMUDGE=1 with_lfs
  mv origin gone
  ready
  against origin/main 0
  local name
  for name in kept.bin 'edited "1".bin' removed.bin adopted.dat; do is_pointer "$(in_base "$name")"; done
}

test_a_checkout_with_content_gives_a_base_with_content_or_says_how_to_get_it() {
  with_lfs
  # None of these may leave the base with a pointer.
  export GIT_LFS_SKIP_SMUDGE=1
  git -C src config lfs.fetchexclude '*'
  git -C src config lfs.skipdownloaderrors true
  mv origin gone
  ready
  against origin/main 8
  says "the base can't get that of edited" "git lfs fetch origin $(git -C src rev-parse origin/main)"
  mv gone origin
  against origin/main 0
  local name
  for name in kept.bin 'edited "1".bin' removed.bin adopted.dat; do same "$(cat "$(in_base "$name")")" "old $name"; done
}

test_only_the_content_that_the_checkout_has_is_downloaded() {
  GIT_LFS_SKIP_SMUDGE=1 with_lfs
  git -C src lfs pull --include 'edited*'
  ready
  against origin/main 0
  is_pointer "$(in_base kept.bin)"
  same "$(cat "$(in_base 'edited*')")" 'old edited "1".bin'
  if grep -rq 'old kept' src/.git/lfs; then fail "kept.bin was downloaded"; fi
}

# The change edits thirty files in each of two folders.
with_many_files() {
  uses 'add_library(work work.c)'
  mkdir src/{near,far}
  local name
  for name in src/{near,far}/{1..30}; do echo "old $name" >"$name"; done
  echo '* text' >src/far/.gitattributes
  commit src
  for name in src/{near,far}/{1..30}; do echo "new $name" >"$name"; done
  clone_change "$@"
}

packs() { find src/.git/objects -name '*.promisor' | wc -l; }

test_a_partial_clone_fetches_the_base_at_once_or_says_why_not() {
  with_many_files --filter=blob:none
  ready
  mv origin gone
  against origin/main 8
  says "this is a partial clone, and git can't download"
  mv gone origin
  local before
  before=$(packs)
  against origin/main 0
  same "$(packs)" $((before + 1))
  same "$(cat "$(in_base far/30)")" "old src/far/30"
}

test_a_clone_without_trees_has_a_base() {
  with_many_files --filter=tree:0
  ready
  against origin/main 0
  same "$(cat "$(in_base far/30)")" "old src/far/30"
}

test_a_sparse_checkout_has_a_base_that_is_as_sparse() {
  with_many_files --filter=blob:none --sparse
  git -C src sparse-checkout set --sparse-index near
  ready
  local before
  before=$(packs)
  against origin/main 0
  same "$(packs)" $((before + 1))
  same "$(cat "$(in_base near/30)")" "old src/near/30"
  same "$(in_base far/30)" ""
}

test_the_base_has_its_tags_with_reftable() {
  git init -q --ref-format=reftable probe 2>/dev/null || { echo "reftable needs git 2.45" && exit 77; }
  global_config init.defaultRefFormat reftable
  export GIT_DEFAULT_REF_FORMAT=reftable
  uses 'add_library(work work.c)' \
    'execute_process(COMMAND git describe --match v1 WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)'
  commit src
  git -C src tag -a -m first v1
  same "$(git -C src rev-parse --show-ref-format)" reftable
  echo >>src/work.c
  ready
  against main 0
  holds build/myelin-results/speed.comparison.json '.cases[0].pairs > 0'
}

test_no_hook_runs() {
  uses 'add_library(work work.c)' 'if(CMAKE_SOURCE_DIR MATCHES myelin-base)' \
    'execute_process(COMMAND sh -c "git add -A && git tag -f built" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)' 'endif()'
  touch src/deps.lock
  commit src
  clone_change --filter=blob:none
  ready
  mkdir hooks
  printf '#!/bin/sh\necho "$0 $*" >>"%s/ran"\nexit 0\n' "$PWD" |
    tee hooks/{post-index-change,post-checkout,reference-transaction,pre-auto-gc,monitor} >/dev/null
  chmod +x hooks/*
  cp hooks/* src/.git/hooks
  against origin/main 0
  absent ran
  rm -r build/myelin-base
  global_config core.hooksPath "$PWD/hooks"
  global_config core.fsmonitor "'$PWD/hooks/monitor'"
  # An older git ignores these.
  global_config hook.mine.command "'$PWD/hooks/post-checkout'"
  global_config --add hook.mine.event post-index-change
  global_config --add hook.mine.event reference-transaction
  against origin/main 0
  absent ran
  git -C src tag mine
  grep -q reference-transaction ran
}

run_tests "$@"
