# A long suite, split over several runners, with one merged report. Require the job `report`. Each
# shard needs at least one test.
name: performance matrix
on: [pull_request, merge_group]
permissions:
  contents: read
env:
  SHARDS: 2 # as many as the matrix has
jobs:
  shard:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
      - uses: OWNER/myelin/ci/action@v0.3.0
        with:
          strict: "true"
          shard: ${{ matrix.shard }}/${{ env.SHARDS }}
          artifact: myelin-shard-${{ matrix.shard }}
  report:
    needs: shard
    # GitHub takes a skipped job for a pass, so this runs whatever has happened.
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: OWNER/myelin/ci/action/install@v0.3.0
      - uses: actions/download-artifact@v7
        with:
          pattern: myelin-shard-*
          path: results
      - run: |
          myelin report results --format html --output report.html
          myelin report results --shards "$SHARDS" --format markdown >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: merged-report
          path: report.html
      # A test that CTest could not start is in no report.
      - if: needs.shard.result != 'success'
        run: exit 1
