# Records new baselines on request, as a pull request to review. Run it on the kind of machine that
# the gate runs on, and allow Actions to create pull requests in the repository's settings. To choose
# the runner, set the repository variable MYELIN_RUNNER_LABEL. It needs GitHub's `gh` there.
# The checks of a pull request that a job has opened start only once someone approves them.
name: refresh baselines
on: workflow_dispatch
permissions:
  contents: write
  pull-requests: write
jobs:
  refresh:
    runs-on: [self-hosted, "${{ vars.MYELIN_RUNNER_LABEL || 'linux' }}"]
    timeout-minutes: 45
    steps:
      - run: gh --version
      - uses: actions/checkout@v7
        with:
          submodules: recursive
      # A gate may fail against the very baseline that is to be replaced. A result that is no good as
      # a baseline is refused by the next step.
      - uses: OWNER/myelin/ci/action@v0.3.0
        continue-on-error: true
        with:
          against: baseline
          enforce: "false"
      - shell: bash
        run: myelin accept build/myelin-results | tee "$RUNNER_TEMP/accepted"
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git switch --create "baselines-$GITHUB_RUN_ID"
          sed -n 's/^recorded //p' "$RUNNER_TEMP/accepted" | git --literal-pathspecs add --force --pathspec-from-file=-
          git diff --cached --quiet && echo "The baselines are up to date." && exit 0
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit --message "Refresh the performance baselines"
          git push origin HEAD
          gh pr create --base "$GITHUB_REF_NAME" --head "baselines-$GITHUB_RUN_ID" \
            --title "Refresh the performance baselines" --body-file build/myelin-results/report.md
