# The benchmarks split over several runners by their LABELS, with one merged report.
name: performance matrix
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm]
        label: [parsing, solving]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
      - run: third_party/myelin/ci/setup
      - run: cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release && cmake --build build
      - uses: ./third_party/myelin/ci/action
        with:
          strict: "true"
          label: ${{ matrix.label }}
          artifact: myelin-${{ matrix.runner }}-${{ matrix.label }}
  report:
    needs: gate
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: recursive
      - run: third_party/myelin/ci/setup
      - run: cmake -S third_party/myelin -B runner -G Ninja -DMYELIN_BUILD_KERNELS=OFF && cmake --build runner
      - uses: actions/download-artifact@v7
        with:
          pattern: myelin-*
          path: results
      - run: |
          runner/bin/myelin report results --format markdown >>"$GITHUB_STEP_SUMMARY"
          runner/bin/myelin report results --format html --output report.html
      - uses: actions/upload-artifact@v7
        with:
          name: merged-report
          path: report.html
      # A job that died before it uploaded is in no report.
      - if: needs.gate.result != 'success'
        run: exit 1
