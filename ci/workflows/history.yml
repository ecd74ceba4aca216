# Records each commit of the main branch, holds the drift budget, and uploads the history's page.
# To publish that page, choose GitHub Actions as the source under Settings, Pages. Anyone can then read
# its commit subjects, case names and times, so a repository that is not public must also set the
# variable MYELIN_PUBLISH_HISTORY to true.
name: history
on:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  record:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # for refs/myelin/history
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the order of the commits, and the release's tag
          submodules: recursive
      - uses: OWNER/myelin/ci/action@v0.3.0
        with:
          enforce: "false"
          history: "true"
      - name: Show the history
        run: |
          myelin history show --format markdown >>"$GITHUB_STEP_SUMMARY"
          myelin history show --format html --output site/index.html
      - uses: actions/upload-artifact@v7
        with:
          name: history-page
          path: site
          overwrite: true
      # Remove this step if no contract has a `drift` budget. At the release itself it has nothing
      # to compare, and exits with 77.
      - name: Hold the drift budget
        run: myelin history check --build build || test $? = 77
  publish:
    needs: record
    if: >-
      !cancelled() &&
      (github.event.repository.visibility == 'public' || vars.MYELIN_PUBLISH_HISTORY == 'true')
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: history-page
          path: site
      # An earlier attempt's artifact stays, and two of one name can't be deployed.
      - uses: actions/upload-pages-artifact@v5
        with:
          name: pages-${{ github.run_attempt }}
          path: site
      - uses: actions/deploy-pages@v5
        with:
          artifact_name: pages-${{ github.run_attempt }}
