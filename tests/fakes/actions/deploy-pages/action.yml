name: stub
description: Copies an artifact to STORE/pages.
inputs:
  artifact_name: {description: As in the real action.}
runs:
  using: composite
  steps:
    - id: stub
      shell: bash
      env:
        GIVEN_ARTIFACT_NAME: ${{ inputs.artifact_name }}
      run: |
        cp -r "$STORE/artifacts/$GIVEN_ARTIFACT_NAME" "$STORE/pages"
