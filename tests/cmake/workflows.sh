#!/usr/bin/env bash
# The steps of each shipped workflow and recipe, and of the manual's, on a stand-in for the runner.
source "$(dirname "$0")/consumer.bash"
source "$(dirname "$0")/../github.bash"
source "$(dirname "$0")/../cuda.bash"

# Debian's own, which has its YAML package.
python=/usr/bin/python3

# A project with two benchmarks in `origin`, whose branch `slow` makes one of them four times slower.
# Its ci/install takes this build's myelin, unless REAL is set.
hosted() {
  uses 'add_library(work work.c)' 'myelin_add_benchmark(nap SOURCES bench.c steady.c CONTRACT c.yaml)' "$@"
  cp src/work.c src/steady.c
  mkdir -p src/third_party myelin/ci
  echo /build/ >src/.gitignore
  ln -s "$SOURCE/ci/action" myelin/ci
  cat >myelin/ci/install <<END
#!/bin/sh -e
cmake --install "$BUILD" --prefix "\${1:-\$RUNNER_TEMP/.local}" >/dev/null
[ -z "\${GITHUB_ENV:-}" ] || "$SOURCE/ci/action/announce" "\$RUNNER_TEMP/.local"
END
  chmod +x myelin/ci/install
  ln -s "${REAL:-$PWD/myelin}" src/third_party/myelin
  commit src
  git -C src checkout -qb slow
  set_work 40000
  commit src
  git clone -q --bare src origin
  jq -n --arg base "$(git -C src rev-parse main)" '{repository: {default_branch: "main", visibility: "private"}, merge_group: {base_sha: $base},
    pull_request: {number: 7, head: {sha: "abc", repo: {full_name: "team/demo"}}},
    workflow_run: {event: "pull_request", head_sha: "abc", head_repository: {full_name: "fork/demo"}}}' >all.json
}

# workflow CODE FILE EVENT BRANCH
workflow() {
  local file=$2
  [[ -e $file ]] || file=$SOURCE/ci/workflows/$2
  jq --arg event "$3" '{repository} + {($event): .[$event]}' all.json >event.json
  : >summary
  expect "$1" $python "$SOURCE/tests/fakes/actions.py" "$file" "$3" event.json "$PWD/origin" "$4"
}

test_the_manuals_workflow_installs_myelin_and_fails_a_slowdown() {
  REAL=$SOURCE hosted
  # shellcheck disable=SC2016
  sed -n '/^```yaml/,/^```$/{/^```$/q; /^```/!p}' "$SOURCE/docs/ci.md" >manual.yml
  workflow 1 manual.yml pull_request slow
  says "ci/install: myelin is in" "hash: slower by"
}

test_a_pull_request_gets_a_comment_and_its_next_push_a_cached_base() {
  hosted
  start_github
  workflow 1 hosted-cpu.yml pull_request slow
  holds state.json '.comments[0].body | contains("| **fail** | hash |")'
  touch mark
  workflow 1 hosted-cpu.yml pull_request slow
  says "hash: slower by"
  same "$(find workspace/build/myelin-base -name build.log -newer mark)" ""
  holds state.json '.comments | length == 1'

  edit state.json '.comments = []'
  edit all.json '.pull_request.head.repo.full_name = "fork/demo"'
  workflow 1 hosted-cpu.yml pull_request slow
  holds state.json '.comments == []'
  echo '@everyone [trust me](https://example.invalid)' >artifacts/myelin-results/report.md
  workflow 0 comment.yml workflow_run main
  holds state.json '.comments[0] | .issue == 7 and (.body | contains("| **fail** | hash |") and (contains("trust me") | not))'
}

test_a_merge_queue_is_paired_with_its_base_and_never_with_nothing() {
  hosted
  workflow 1 self-hosted-gpu.yml merge_group slow
  says "hash: slower by" "paired against $(git -C src rev-parse main)"
  edit all.json '.merge_group = {}'
  workflow 1 self-hosted-gpu.yml merge_group slow
  says "names no base"
  edit all.json '.pull_request.head.repo.full_name = "fork/demo"'
  workflow 1 self-hosted-gpu.yml pull_request slow
  says "measure skipped, gpu failure"
  VARIABLES='{"MYELIN_MERGE_QUEUE": "true"}' workflow 0 self-hosted-gpu.yml pull_request slow
  says "measure skipped, gpu success"
}

test_shards_share_out_the_tests_and_a_lost_one_is_no_pass() {
  hosted
  workflow 1 matrix.yml pull_request slow
  says "shard failure, report failure"
  same "$(cd artifacts && echo */*.manifest.json)" "myelin-shard-1/nap.manifest.json myelin-shard-2/speed.manifest.json"
  rm -r artifacts
  LOSE="shard 2" workflow 1 matrix.yml pull_request slow
  says "shard success, report failure"
  grep -q "shard 2/2: left no result" summary
  cp -r artifacts/myelin-shard-1 again
  expect 0 myelin report artifacts/myelin-shard-1 again
  says "shard 2/2"
  echo 2/2 >again/shard
  expect 0 myelin report artifacts/myelin-shard-1 again --shards 2
  rm again/report.md
  expect 1 myelin report artifacts/myelin-shard-1 again --shards 2
  says "did not finish"
}

test_a_push_records_the_history_and_publishes_only_a_public_one() {
  hosted
  echo 'drift: {since: "v*", relative: 60%}' >>src/c.yaml
  commit src
  git -C src tag v1 main
  git -C src push -q --tags ../origin slow:main
  workflow 1 history.yml push main
  says "record failure, publish skipped" "hash: slower by"
  absent artifacts/pages-1
  edit all.json '.repository.visibility = "public"'
  workflow 1 history.yml push main
  says "record failure, publish success"
  grep -q speed/hash artifacts/pages-1/index.html summary
  git -C origin rev-parse -q --verify refs/myelin/history >/dev/null
}

test_new_baselines_become_a_pull_request_and_a_gates_are_among_them() {
  needs_toolkit
  hosted 'myelin_add_ptx(code SOURCES k.cu ARCHITECTURE sm_90)' "myelin_add_gates(k CONTRACT g.yaml DEFINE PTX=\${code_PTX})"
  scale src/k.cu 0.1f
  # shellcheck disable=SC2016
  printf 'version: 1\ngates: {ptx: {kind: ptx, arch: sm_90, files: "${PTX}", baseline: "kept/sm 90.json"}}\n' >src/g.yaml
  commit src
  git -C src push -q ../origin slow:main
  printf '#!/bin/sh\necho gh "$@"\n' >gh
  chmod +x gh
  PATH=$PWD:$PATH workflow 0 refresh-baselines.yml workflow_dispatch main
  says "gh pr create --base main --head baselines-1"
  same "$(git -C origin diff --name-only main baselines-1 | cut -d/ -f1,2 | xargs -d '\n')" "kept/sm 90.json myelin-baselines/nap myelin-baselines/speed"
}

test_a_checkout_that_belongs_to_another_user_is_trusted_for_the_job_alone() {
  ((EUID == 0)) || exit 77
  hosted
  git clone -q --branch slow origin checkout
  chown -R nobody checkout
  expect 0 cmake -S checkout -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DMyelin_DIR="$BUILD"
  build
  GITHUB_BASE_REF=main expect 1 "$SOURCE/ci/action/run"
  says safe.directory
  GITHUB_WORKSPACE=$PWD/checkout RUNNER_TEMP=$PWD GITHUB_BASE_REF=main expect 1 "$SOURCE/ci/action/run"
  says "hash: slower by"
  absent ~/.gitconfig
}

# recipe SCRIPT: its last line runs after the others, whatever they do.
recipe() {
  git clone -q --branch slow origin checkout
  mkdir -p ~
  # It installs myelin too.
  GIT_CONFIG_GLOBAL=~/.gitconfig unwatched_expect 8 env -C checkout bash -ec "$(head -n -1 "$1")"
  expect 0 env -C checkout bash -ec "$(tail -n 1 "$1")"
  grep -A1 -m1 'name="hash".*<failure' checkout/build/myelin-results/report.xml | grep -q '^hash: slower by'
}

test_the_recipe_for_gitlab() {
  hosted
  $python -c 'import sys, yaml
job = yaml.safe_load(sys.stdin)["performance"]
print(*(f"export {name}={value}" for name, value in job["variables"].items()), *job["script"], "true", sep="\n")' \
    <"$SOURCE/ci/recipes/gitlab-ci.yml" >steps
  CI_PROJECT_DIR=$PWD/checkout CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git -C src rev-parse main) recipe steps
}

test_the_recipe_for_jenkins() {
  hosted
  sed -n "s/^ *sh '\(.*\)'$/\1/p" "$SOURCE/ci/recipes/Jenkinsfile" >steps
  WORKSPACE_TMP=$PWD/temp CHANGE_TARGET=main recipe steps
}

run_tests "$@"
