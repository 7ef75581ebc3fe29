# Copy this to .github/workflows/, with the owner and the release of tenon that you use.
name: Review

on: pull_request

permissions:
  contents: read
  pull-requests: write

# An older run must not overwrite the comment of a newer one.
concurrency:
  group: tenon-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - id: tenon
        uses: OWNER/tenon@v0.1.0
        with:
          fail-on: failure
          html: ${{ runner.temp }}/review.html
      - if: ${{ !cancelled() && steps.tenon.outputs.reports }}
        uses: actions/upload-artifact@v4
        with:
          name: review
          path: |
            ${{ runner.temp }}/review.html
            ${{ steps.tenon.outputs.reports }}/junit.xml
