name: stub
description: Takes a folder from STORE/caches.
inputs:
  key: {description: As in the real action.}
  path: {description: As in the real action.}
outputs:
  cache-hit: {description: As in the real action., value: "${{ steps.stub.outputs.cache-hit }}"}
runs:
  using: composite
  steps:
    - id: stub
      shell: bash
      env:
        GIVEN_KEY: ${{ inputs.key }}
        GIVEN_PATH: ${{ inputs.path }}
      run: |
        [[ -e $STORE/caches/$GIVEN_KEY ]] || exit 0
        tar -xPf "$STORE/caches/$GIVEN_KEY"
        echo cache-hit=true >>"$GITHUB_OUTPUT"
