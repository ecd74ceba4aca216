#!/usr/bin/env bash
# Each shipped workflow, and the manual's, under act; the GitLab recipe under gitlab-emulator; and the steps
# of the Jenkinsfile. Stubs stand in for GitHub's own actions and for its API.

# act opens a socket towards a public address, so all of this runs where there is only loopback.
if [[ ! ${ONLY_LOOPBACK:-} ]]; then
  apart=(unshare --net)
  ((EUID == 0)) || apart+=(--map-root-user)
  "${apart[@]}" ip link set lo up || exit 77
  ONLY_LOOPBACK=1 exec "${apart[@]}" bash -c 'ip link set lo up && exec bash "$@"' - "$0" "$@"
fi
source "$(dirname "$0")/consumer.bash"
source "$(dirname "$0")/../github.bash"
source "$(dirname "$0")/../cuda.bash"

# A project with two benchmarks in `origin`, whose branch `slow` makes one of them four times slower. The
# machine has this build's myelin already, unless BARE is set.
hosted() {
  uses 'add_library(work work.c)' 'myelin_add_benchmark(nap SOURCES bench.c steady.c CONTRACT c.yaml)' "$@"
  cp src/work.c src/steady.c
  echo /build/ >src/.gitignore
  mkdir -p ~ myelin
  cp -r "$SOURCE"/{ci,cmake,contracts,docs,src,CMakeLists.txt,LICENSE,*.md} myelin
  [[ ${BARE:-} ]] || expect 0 cmake --install "$BUILD" --prefix "$PWD/installed"
  PATH=$PWD/installed/bin:$PATH
  commit src
  git -C src checkout -qb slow
  set_work 40000
  commit src
  git clone -q --bare src origin
  jq -n --arg base "$(git -C src rev-parse main)" '{repository: {default_branch: "main", visibility: "private"}, merge_group: {base_sha: $base},
    pull_request: {number: 7, base: {ref: "main"}, head: {sha: "abc", repo: {full_name: "team/demo"}}},
    workflow_run: {id: 1, event: "pull_request", conclusion: "failure", head_sha: "abc", head_repository: {full_name: "fork/demo"}}}' >all.json
}

# workflow CODE FILE EVENT BRANCH [OPTION...]
workflow() {
  needs act
  local file=$2 used stub actions=()
  [[ -e $file ]] || file=$SOURCE/ci/workflows/$2
  jq --arg event "$3" --arg branch "$4" '{repository, ref: "refs/heads/\($branch)"} + {($event): .[$event]}' all.json >event.json
  while read -r used; do
    stub=$SOURCE/tests/fakes/actions/${used#actions/}
    [[ $used == actions/* ]] || stub=$PWD/myelin
    stub=${stub%@*}
    actions+=(--local-repository "$used=${stub/upload-pages/upload}")
  done < <(sed -nE 's|.*uses: ([^/]+/[^/@]+)[^@]*(@[^ ,]+).*|\1\2|p' "$file" myelin/ci/action/action.yml)
  # act asks `gh` for a token unless it has one, and can't run in a folder with a space.
  STORE=$PWD BRANCH=$4 ACT_DISABLE_VERSION_CHECK=1 DOCKER_HOST=unix:///nowhere expect "$1" act "$3" --workflows "$(realpath "$file")" \
    --directory src --eventpath "$PWD/event.json" -P{ubuntu-latest,self-hosted}=-self-hosted "${actions[@]}" --no-skip-checkout \
    --secret GITHUB_TOKEN=secret --env GITHUB_REPOSITORY=team/demo --env "GITHUB_API_URL=${GITHUB_API_URL:-}" --no-cache-server \
    --artifact-server-addr 127.0.0.1 --cache-server-addr 127.0.0.1 --action-cache-path ~/act "${@:5}"
}

# jobs_were TEXT: how the last workflow's jobs ended. One that was skipped is not listed.
jobs_were() { same "$(sed -nE 's|^\[[^/]*/([a-z0-9-]+) *\] .* Job ([a-z]+)$|\1 \2|p' "$OUTPUT" | sort | paste -sd,)" "$1"; }

test_the_manuals_workflow_installs_myelin_and_fails_a_slowdown() {
  BARE=1 hosted
  # shellcheck disable=SC2016
  sed -n '/^```yaml/,/^```$/{/^```$/q; /^```/!p}' "$SOURCE/docs/ci.md" >manual.yml
  workflow 1 manual.yml pull_request slow
  says "ci/install: myelin is in" "::error file=bench.c,line=3,title=speed::hash: slower by" "| **fail** | hash |"
}

test_the_readmes_workflow() {
  hosted
  # shellcheck disable=SC2016
  sed -n '/^```yaml/,/^```$/{/^```$/q; /^```/!p}' "$SOURCE/README.md" >manual.yml
  workflow 1 manual.yml pull_request slow
  says "hash: slower by"
}

test_arguments_for_cmake_stay_text_and_a_build_of_ones_own_is_left_alone() {
  # shellcheck disable=SC2016
  hosted 'message(STATUS "the word is <${WORD}>")'
  steps() {
    printf '%s\n' 'on: pull_request' 'jobs:' '  gate:' '    runs-on: ubuntu-latest' '    steps:' \
      '      - {uses: actions/checkout@v7, with: {fetch-depth: 0}}' "${@/#/      - }" >own.yml
  }
  # shellcheck disable=SC2016
  steps '{uses: OWNER/myelin/ci/action@v0.3.0, with: {upload: "false", config: RelWithDebInfo, cmake-args: "-G Ninja -DWORD=\"a $(b)\""}}'
  workflow 1 own.yml pull_request slow
  # shellcheck disable=SC2016
  says 'the word is <a $(b)>' "hash: slower by" "-C RelWithDebInfo"
  never_says "nothing ran"
  never_says "ci/install"
  absent artifacts
  steps 'uses: OWNER/myelin/ci/action/install@v0.3.0' 'run: cmake -B out -DCMAKE_BUILD_TYPE=MinSizeRel && cmake --build out' \
    '{uses: OWNER/myelin/ci/action@v0.3.0, with: {build: out}}'
  workflow 1 own.yml pull_request slow
  holds artifacts/myelin-results/speed.manifest.json '.toolchain.build_type == "MinSizeRel"'
}

test_a_project_with_its_own_build_line_needs_no_other_step() {
  hosted
  git -C src checkout -q main
  git -C src rm -q CMakeLists.txt
  # shellcheck disable=SC2016
  printf '%s\n' 'version: 1' 'build: eval "cc -O2 bench.c work.c -o speed $(pkg-config --cflags --libs myelin)"' \
    'benchmarks: {speed: {command: [./speed], harness: myelin, contract: c.yaml}}' >src/myelin.yaml
  echo /speed >>src/.gitignore
  commit src
  git -C src rebase -q main slow
  git -C src push -qf ../origin main slow
  workflow 1 hosted-cpu.yml pull_request slow
  says "hash: slower by"
}

test_a_pull_request_gets_a_comment_and_its_next_push_a_cached_base() {
  hosted
  start_github
  export SAME_FOLDER=1
  workflow 1 hosted-cpu.yml pull_request slow
  holds state.json '.comments[0].body | contains("| **fail** | hash |")'
  touch mark
  workflow 1 hosted-cpu.yml pull_request slow
  says "hash: slower by" "cache-hit=true"
  test -e workspace/build/myelin-base/*/build.log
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
  jobs_were "gpu failed"
  workflow 0 self-hosted-gpu.yml pull_request slow --var MYELIN_MERGE_QUEUE=true
  jobs_were "gpu succeeded"
}

test_shards_share_out_the_tests_and_a_lost_one_is_no_pass() {
  hosted
  workflow 1 matrix.yml pull_request slow
  jobs_were "report failed,shard-1 succeeded,shard-2 failed"
  same "$(cd artifacts && echo */*.manifest.json)" "myelin-shard-1/nap.manifest.json myelin-shard-2/speed.manifest.json"
  rm -r artifacts
  workflow 1 matrix.yml pull_request slow --matrix shard:1
  jobs_were "report failed,shard succeeded"
  says "shard 2/2: left no result"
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
  jobs_were "record failed"
  says "hash: slower by"
  absent pages
  edit all.json '.repository.visibility = "public"'
  workflow 1 history.yml push main
  jobs_were "publish succeeded,record failed"
  grep -q speed/hash pages/index.html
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

# Leaves the branch `slow` in checkout/, with a myelin whose ci/install takes this build's.
with_submodule() {
  BARE=1 hosted
  git clone -q --branch slow origin checkout
  mkdir -p checkout/third_party/myelin/ci
  # shellcheck disable=SC2016
  printf '#!/bin/sh\ncmake --install "%s" --prefix "$1" >/dev/null\n' "$BUILD" | install /dev/stdin checkout/third_party/myelin/ci/install
  export GIT_CONFIG_GLOBAL=~/.gitconfig
}

junit_has_the_failure() { grep -A1 -m1 'name="hash".*<failure' checkout/build/myelin-results/report.xml | grep -q '^hash: slower by'; }

test_the_recipe_for_gitlab() {
  needs gle
  with_submodule
  cp "$SOURCE/ci/recipes/gitlab-ci.yml" checkout/.gitlab-ci.yml
  expect 1 gle --chdir checkout --ignore-docker --var CI_PIPELINE_SOURCE=merge_request_event \
    --var "CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git -C src rev-parse main)" performance
  junit_has_the_failure
}

# Its last step runs after the others, whatever they do.
test_the_recipe_for_jenkins() {
  with_submodule
  sed -n "s/^ *sh '\(.*\)'$/\1/p" "$SOURCE/ci/recipes/Jenkinsfile" >steps
  export WORKSPACE_TMP=$PWD/temp CHANGE_TARGET=main
  unwatched_expect 8 env -C checkout bash -ec "$(head -n -1 steps)"
  expect 0 env -C checkout bash -ec "$(tail -n 1 steps)"
  junit_has_the_failure
}

run_tests "$@"
