# Benchmarks and gates on your own GPU. A pull request can edit this file, so the `if` alone does not
# keep a fork's code off the runner: in the repository's Actions settings, also require approval for
# all outside contributors. To choose the runner, set the repository variable MYELIN_RUNNER_LABEL.
#
# Require the job `gpu`. It fails for a fork, whose code is not measured. If a merge queue measures every
# change before it is merged, set the variable MYELIN_MERGE_QUEUE to true, and forks may enter the queue.
name: gpu
on: [pull_request, merge_group]
permissions:
  contents: read
concurrency:
  group: gpu-${{ github.ref }}
  cancel-in-progress: true
jobs:
  measure:
    if: github.event_name == 'merge_group' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, "${{ vars.MYELIN_RUNNER_LABEL || 'linux' }}"]
    timeout-minutes: 30
    env:
      MYELIN_REQUIRE_GPU: "1"
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - uses: OWNER/myelin/ci/action@v0.3.0
        with:
          enforce: "true"
          strict: "true"
  gpu:
    needs: measure
    # GitHub takes a skipped job for a pass, so this runs whatever has happened.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - if: >-
          needs.measure.result != 'success' &&
          (needs.measure.result != 'skipped' || vars.MYELIN_MERGE_QUEUE != 'true')
        run: echo "::error title=myelin::The change did not pass on the GPU, or did not run there." && exit 1
