name: stub
description: Copies a file, or a folder without its hidden files, to STORE/artifacts.
inputs:
  name: {description: As in the real action.}
  path: {description: As in the real action.}
runs:
  using: composite
  steps:
    - id: stub
      shell: bash
      env:
        GIVEN_NAME: ${{ inputs.name }}
        GIVEN_PATH: ${{ inputs.path }}
      run: |
        rm -rf "$STORE/artifacts/$GIVEN_NAME"
        mkdir -p "$STORE/artifacts/$GIVEN_NAME"
        if [[ -d $GIVEN_PATH ]]; then set -- "$GIVEN_PATH"/*; else set -- "$GIVEN_PATH"; fi
        cp -r "$@" "$STORE/artifacts/$GIVEN_NAME"
