# Benchmarks and gates on your own GPU. A pull request can edit this file, so the `if` alone does not
# keep a fork's code off the runner: in the repository's Actions settings, also require approval for
# all outside contributors. To choose the runner, set the repository variable MYELIN_RUNNER_LABEL.
name: gpu
on: [pull_request, merge_group]
permissions:
  contents: read
concurrency:
  group: gpu-${{ github.ref }}
  cancel-in-progress: true
jobs:
  gate:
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
      - run: third_party/myelin/ci/install
      - run: cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release && cmake --build build
      - uses: ./third_party/myelin/ci/action
        with:
          enforce: "true"
          strict: "true"
