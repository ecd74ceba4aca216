# A strict paired gate on merge requests. Copy this into .gitlab-ci.yml.
performance:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # the merge base has to be there
    GIT_SUBMODULE_STRATEGY: recursive
    MYELIN_STRICT: "1"
  script:
    - third_party/myelin/ci/install "$HOME/.local"
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - git config --global --add safe.directory "$CI_PROJECT_DIR/third_party/myelin"
    - cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$HOME/.local" && cmake --build build
    # A merged-results pipeline has the target's latest commit in it, and that is then the base.
    - export MYELIN_AGAINST=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - ctest --test-dir build -L 'bench|gate' --no-tests=error --output-on-failure || code=$?
    - ~/.local/bin/myelin report build/myelin-results --format junit --output build/myelin-results/report.xml
    - exit "${code:-0}"
  artifacts:
    when: always
    paths: [build/myelin-results]
    reports:
      junit: build/myelin-results/report.xml
