# Paired benchmarks, and the gates that need no GPU, on a hosted runner. With no CUDA toolkit the
# PTX gates skip; use a container image that has nvcc to run them.
name: performance
on: [pull_request, merge_group]
permissions:
  contents: read
  pull-requests: write # for the comment
jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the merge base has to be there
          submodules: recursive
      - uses: OWNER/myelin/ci/action@v0.3.0
        with:
          strict: "true"
          cache: "true"
          # A fork's token can't comment; comment.yml does that instead.
          comment: ${{ github.event.pull_request.head.repo.full_name == github.repository }}
