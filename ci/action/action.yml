name: myelin gate
description: Installs myelin, builds the project, runs its benchmarks and gates, and reports on them.
inputs:
  build:
    description: >-
      The build folder. If an earlier step has configured it with CMake, it is used as it is. With a
      `build` line in myelin.yaml, the action runs that, and keeps its own files here.
    default: build
  cmake-args:
    description: Arguments for configuring the project, quoted as for a shell.
    default: ""
  label:
    description: The CTest label, as a regular expression.
    default: bench|gate
  against:
    description: >-
      A git revision or build folder to run paired against. `auto` is the base of a pull request or a
      merge queue, and stored baselines for any other event. `baseline` is always stored baselines.
    default: auto
  enforce:
    description: Fail when a comparison does.
    default: "true"
  strict:
    description: >-
      Also fail when the change weakens the gate, or nothing is compared. Turn it on wherever the
      action gates a pull request.
    default: "false"
  require-gpu:
    description: Fail, and not skip, without a GPU or the CUDA toolkit.
    default: "false"
  history:
    description: >-
      On a push to the main branch, or a scheduled run of it, add the results to the history and push
      that. `auto` only warns if it can't, `true` fails, and `false` does not try.
    default: auto
  history-branch:
    description: The branch whose results go into the history.
    default: ${{ github.event.repository.default_branch }}
  shard:
    description: Run only a part of the tests, such as 2/4 for the second of four.
    default: ""
  case-shard:
    description: Run only a part of each benchmark's cases, such as 2/4. It can't be combined with `shard`.
    default: ""
  cache:
    description: Keep the base's build in the Actions cache, for the pull request's next push.
    default: "false"
  comment:
    description: Keep the report in one comment on the pull request. It needs pull-requests write access.
    default: "false"
  token:
    description: The token to comment with.
    default: ${{ github.token }}
  config:
    description: The configuration to build and run. The action's own build is Release by default.
    default: ""
  upload:
    description: Upload the results. Turn it off where that can't be done, as on GitHub Enterprise Server.
    default: "true"
  artifact:
    description: The name to upload the results under. Each job of a matrix needs its own.
    default: myelin-results
outputs:
  results:
    description: The folder with the results and the reports.
    value: ${{ steps.gate.outputs.results }}
runs:
  using: composite
  steps:
    # Other actions are named by commit, as some organisations demand of every step.
    # Inputs go through the environment, so that none of them is read as shell code.
    - id: needs
      shell: bash
      run: '"$GITHUB_ACTION_PATH/needs"'
      env:
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_CMAKE_ARGS: ${{ inputs.cmake-args }}
    - if: steps.needs.outputs.install == 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/provide"'
    - if: steps.needs.outputs.build == 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/build"'
      env:
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_CMAKE_ARGS: ${{ inputs.cmake-args }}
        INPUT_CONFIG: ${{ inputs.config }}
    - id: base
      if: inputs.cache == 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/cache-key"'
      env:
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARTIFACT: ${{ inputs.artifact }}
    - id: restore
      if: steps.base.outputs.key != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.base.outputs.key }}
        path: ${{ steps.base.outputs.path }}
    - id: gate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/run"'
      env:
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_ENFORCE: ${{ inputs.enforce }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_REQUIRE_GPU: ${{ inputs.require-gpu }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_CASE_SHARD: ${{ inputs.case-shard }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_HISTORY_BRANCH: ${{ inputs.history-branch }}
        INPUT_CONFIG: ${{ inputs.config }}
    - if: ${{ !cancelled() && inputs.upload == 'true' && steps.gate.outputs.results != '' }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.results }}
    # A red gate is when the next push comes, so this is saved whatever the verdict.
    - if: ${{ !cancelled() && steps.base.outputs.key != '' && steps.restore.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.base.outputs.key }}
        path: ${{ steps.base.outputs.path }}
    - if: ${{ !cancelled() && inputs.comment == 'true' }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/comment" "$REPORT" "$NAME"'
      env:
        REPORT: ${{ steps.gate.outputs.results }}/report.md
        NAME: ${{ inputs.artifact }}
        GITHUB_TOKEN: ${{ inputs.token }}
