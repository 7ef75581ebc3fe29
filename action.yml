name: tenon
description: Checks and tests Crossplane Compositions, and tells a pull request what it does to every tenant
branding:
  icon: layers
  color: blue

inputs:
  version:
    description: The release to install, or `latest`. The default is tenon on PATH, or else the release at which this action is used.
    default: ""
  binary:
    description: A tenon binary to use instead of a release
    default: ""
  releases-url:
    description: Where releases are. The default is this action's repository on github.com.
    default: ""
  working-directory:
    description: The project's folder
    default: .
  paths:
    description: Files and folders, one on each line, for a project with no tenon.yaml
    default: ""
  base:
    description: The commit, branch or tag to compare with. The default is what the pull request or the push builds on.
    default: ""
  fail-on:
    description: What in the diff fails the job, `failure`, `danger` or `change`
    default: failure
  coverage-threshold:
    description: The percentage of template branches that the tests must take
    default: ""
  html:
    description: A file for the diff as a page
    default: ""
  comment:
    description: Whether to keep a comment on the pull request, `true` or `false`
    default: "true"
  project:
    description: What tells this project's comment from those of others. The default is made of its folder and paths.
    default: ""
  token:
    description: The token with which to comment, and to fetch the base
    default: ${{ github.token }}
  comment-author:
    description: The login of the token's app. A user's token needs none.
    default: github-actions[bot]

outputs:
  check:
    description: The exit status of `tenon check`
    value: ${{ steps.review.outputs.check }}
  test:
    description: The exit status of `tenon test`
    value: ${{ steps.review.outputs.test }}
  diff:
    description: The exit status of `tenon diff`, or `skipped` if the event has no base
    value: ${{ steps.review.outputs.diff }}
  reports:
    description: The folder with report.md, junit.xml and the logs
    value: ${{ steps.review.outputs.reports }}

runs:
  using: composite
  steps:
    - id: review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/run"
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_RELEASES_URL: ${{ inputs.releases-url }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_COVERAGE_THRESHOLD: ${{ inputs.coverage-threshold }}
        INPUT_HTML: ${{ inputs.html }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_COMMENT_AUTHOR: ${{ inputs.comment-author }}
