# Comments on pull requests from forks, whose own jobs may not. This checks out none of the
# fork's code, and it writes the report anew from the results, which are only data.
name: performance comment
on:
  workflow_run:
    workflows: [performance]
    types: [completed]
permissions:
  actions: read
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
      - id: myelin
        uses: OWNER/myelin/ci/action/install@v0.3.0
      - uses: actions/download-artifact@v7
        with:
          name: myelin-results
          path: ${{ runner.temp }}/results
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: myelin report "$RUNNER_TEMP/results" --format markdown --output report.md
      - run: '"$COMMENT" report.md'
        env:
          COMMENT: ${{ steps.myelin.outputs.comment }}
          GITHUB_TOKEN: ${{ github.token }}
