name: install myelin
description: Installs myelin for a job's later steps, such as a build of your own or a report.
outputs:
  comment:
    description: The script that keeps a Markdown file in a comment on the pull request.
    value: ${{ steps.install.outputs.comment }}
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/../provide"
        echo "comment=$GITHUB_ACTION_PATH/../comment" >>"$GITHUB_OUTPUT"
