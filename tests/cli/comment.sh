#!/usr/bin/env bash
# The pull request's comment, against a stand-in for GitHub.
source "$(dirname "$0")/../lib.sh"
source "$(dirname "$0")/../github.bash"

ready() {
  start_github
  export GITHUB_EVENT_PATH=$PWD/event.json PATH=$PWD:$PATH
  echo '{"pull_request": {"number": 7, "head": {"sha": "abc"}}}' >event.json
  # shellcheck disable=SC2016
  printf '#!/bin/sh\necho "$1" >>waits\n' >./sleep
  chmod +x sleep
  touch waits
}

# comment TEXT [NAME]
comment() {
  echo "$1" >report.md
  expect 0 "$SOURCE/ci/action/comment" report.md "${@:2}"
  never_says secret
}
own='[.comments[] | select(.user.type == "Bot") | .body]'

test_one_comment_is_updated_in_place_among_many() {
  ready
  edit state.json '.comments = [range(1; 231) | {id: ., issue: 7, user: {login: "x", type: "User"}, body: "<!-- myelin: myelin_results -->"}]'
  comment first
  # shellcheck disable=SC2016
  comment 'second "$(touch ran)" \ é'
  # shellcheck disable=SC2016
  holds state.json "$own"' == ["<!-- myelin: myelin_results -->\nsecond \"$(touch ran)\" \\ é\n"] and (.comments[0].body | length) == 31'
  comment "$(head -c 70000 /dev/zero | tr '\0' x)" gpu
  holds state.json "$own | length == 2"
  edit state.json '.user = {login: "me", type: "User"}'
  comment mine && comment "mine again"
  holds state.json '[.comments[] | select(.user.login == "me").body | endswith("again\n")] == [true]'
}

test_a_run_that_has_been_overtaken_says_nothing() {
  ready
  edit event.json '.pull_request.head.sha = "old"'
  comment stale
  says "moved on"
  echo '{"merge_group": {}}' >event.json
  comment queued
  holds state.json '.comments == []'
}

test_a_forks_run_finds_its_pull_request_by_commit_and_repository() {
  ready
  echo '{"workflow_run": {"event": "pull_request", "head_sha": "abc", "pull_requests": [], "head_repository": {"full_name": "fork/demo"}}}' >event.json
  comment forked
  holds state.json '[.comments[].issue] == [7]'
}

test_a_refusal_is_a_warning_and_is_not_tried_again() {
  ready
  edit state.json '.read_only = true'
  comment text
  says "::warning" "pull-requests: write" comment.yml
  GITHUB_TOKEN=wrong comment text
  says "HTTP 401"
  edit state.json '.answers = [[200, {head: {sha: "abc"}}, {}], [403, {}, {}], [200, [], {Link: "<http://127.0.0.1:1/next>; rel=\"next\""}]]'
  comment text
  says "another server"
  same "$(<waits)" ""
}

test_rate_limits_are_waited_out_as_github_asks() {
  ready
  edit state.json '.answers = [[429, {}, {"Retry-After": "7"}], [403, {message: "You have exceeded a secondary rate limit"}, {}],
    [403, {}, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}]]'
  comment text
  same "$(xargs <waits)" "7 120 1"
  edit state.json '.answers = [[502, {}, {}]]'
  comment again
  holds state.json '[.comments[].body | endswith("again\n")] == [true]'
  edit state.json '.answers = [[403, {}, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": (now + 3000 | floor | tostring)}]]'
  comment late
  says "rate limit is used up"
  same "$(xargs <waits)" "7 120 1 1"
}

run_tests "$@"
