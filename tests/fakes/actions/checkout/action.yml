name: stub
description: Clones the branch BRANCH of STORE/origin. With SAME_FOLDER, every job has one workspace, as on GitHub.
inputs:
  fetch-depth: {description: As in the real action.}
runs:
  using: composite
  steps:
    - id: stub
      shell: bash
      env:
        GIVEN_FETCH_DEPTH: ${{ inputs.fetch-depth }}
      run: |
        if [[ ${SAME_FOLDER:-} ]]; then
          rm -rf "$STORE/workspace" "$GITHUB_WORKSPACE"
          mkdir "$STORE/workspace"
          ln -s "$STORE/workspace" "$GITHUB_WORKSPACE"
          cd "$STORE/workspace"
        fi
        [[ $GIVEN_FETCH_DEPTH == 0 ]] || depth=--depth=1
        git clone -q ${depth:-} --branch "$BRANCH" "file://$STORE/origin" .
