name: stub
description: Copies from STORE/artifacts. One artifact alone gets no folder of its own.
inputs:
  name: {description: As in the real action.}
  pattern: {description: As in the real action.}
  path: {description: As in the real action.}
runs:
  using: composite
  steps:
    - id: stub
      shell: bash
      env:
        GIVEN_NAME: ${{ inputs.name }}
        GIVEN_PATTERN: ${{ inputs.pattern }}
        GIVEN_PATH: ${{ inputs.path }}
      run: |
        set -- "$STORE/artifacts/"$GIVEN_NAME$GIVEN_PATTERN
        mkdir -p "$GIVEN_PATH"
        if (($# == 1)); then cp -r "$1/." "$GIVEN_PATH"; else cp -r "$@" "$GIVEN_PATH"; fi
