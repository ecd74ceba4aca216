# Records new baselines on request, as a pull request to review. Run it on the kind of machine that
# the gate runs on, and allow Actions to create pull requests in the repository's settings.
name: refresh baselines
on: workflow_dispatch
permissions:
  contents: write
  pull-requests: write
jobs:
  refresh:
    runs-on: [self-hosted, linux]
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: recursive
      - run: cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release && cmake --build build
      - uses: ./third_party/myelin/ci/action
        with:
          label: bench
          against: baseline
          enforce: "false"
      - run: cmake --build build --target myelin-accept
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git switch --create "baselines-$GITHUB_RUN_ID"
          git add -- '*.manifest.json' ':!build'
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit --message "Refresh the performance baselines"
          git push origin HEAD
          gh pr create --base "$GITHUB_REF_NAME" --head "baselines-$GITHUB_RUN_ID" \
            --title "Refresh the performance baselines" --body-file build/myelin-results/report.md
