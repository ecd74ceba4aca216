# Comments on pull requests from forks, whose own jobs may not. This runs the default branch's code,
# never the fork's, and it writes the report anew from the results, which are only data.
name: performance comment
on:
  workflow_run:
    workflows: [performance]
    types: [completed]
permissions:
  actions: read
  contents: read
  pull-requests: write
jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.conclusion != 'cancelled' &&
      github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: recursive
          persist-credentials: false
      - run: third_party/myelin/ci/install
      - uses: actions/download-artifact@v7
        with:
          name: myelin-results
          path: ${{ runner.temp }}/results
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: myelin report "$RUNNER_TEMP/results" --format markdown --output report.md
      - run: third_party/myelin/ci/action/comment report.md
        env:
          GITHUB_TOKEN: ${{ github.token }}
