# shellcheck shell=bash
# Serves tests/fakes/github.py until the test ends. Pull request 7 comes from a fork.
start_github() {
  jq -n --arg head abc '{comments: [], answers: [], user: null,
    pulls: ([range(100; 250) | {number: ., head: {sha: $head, repo: {full_name: "other/demo"}}}] +
      [{number: 7, head: {sha: $head, repo: {full_name: "fork/demo"}}}])}' >state.json
  python3 "$SOURCE/tests/fakes/github.py" &>server.log &
  # shellcheck disable=SC2064
  trap "kill $!" EXIT
  eventually test -e port
  GITHUB_API_URL=http://127.0.0.1:$(<port)
  export GITHUB_API_URL GITHUB_REPOSITORY=team/demo GITHUB_TOKEN=secret no_proxy=127.0.0.1
}
