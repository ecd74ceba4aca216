name: stub
description: Keeps a folder in STORE/caches, and refuses to replace one.
inputs:
  key: {description: As in the real action.}
  path: {description: As in the real action.}
runs:
  using: composite
  steps:
    - id: stub
      shell: bash
      env:
        GIVEN_KEY: ${{ inputs.key }}
        GIVEN_PATH: ${{ inputs.path }}
      run: |
        mkdir -p "$STORE/caches"
        set -o noclobber
        tar -cP --posix "$GIVEN_PATH" >"$STORE/caches/$GIVEN_KEY"
