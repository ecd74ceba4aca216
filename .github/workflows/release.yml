# Publishes myelin itself when a version's tag is pushed. PyPI has to trust this workflow, in the
# environment pypi, as the publisher of myelin-gate.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  package:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: ci/package packages && ls packages/myelin-"${GITHUB_REF_NAME#v}"-*
      - uses: actions/upload-artifact@v7
        with:
          name: packages
          path: packages
  publish:
    needs: package
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: packages
          path: packages
      - run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
      - run: rm packages/*.tar.gz
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: packages
