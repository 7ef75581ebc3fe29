name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Check that the tag is the version
        run: test "v$(cargo pkgid --package tenon | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
      - name: Let the tests chroot in a user namespace
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: tests/run

  build:
    strategy:
      matrix:
        # Linux builds are static, so that one machine can package both.
        include:
          - {name: linux-amd64, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {name: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {name: darwin-amd64, runner: macos-15, target: x86_64-apple-darwin}
          - {name: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin}
    runs-on: ${{ matrix.runner }}
    env:
      NAME: tenon-${{ matrix.name }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --target "$TARGET" && rustup default stable
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: |
          cargo build --release --locked --target "$TARGET"
          cp "target/$TARGET/release/tenon" "$NAME"
      - if: runner.os == 'Linux'
        run: '"./$NAME" render examples/bucket'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}

  publish:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      REPOSITORY: ghcr.io/${{ github.repository_owner }}/function-tenon
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Push the package
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          chmod +x tenon-linux-amd64
          # An owner's name may have capitals, and a reference may not.
          reference="${REPOSITORY,,}:$GITHUB_REF_NAME"
          digest=$(./tenon-linux-amd64 package --binary tenon-linux-amd64 --binary tenon-linux-arm64 --push "$reference")
          echo "Package: $reference@$digest" >notes.md
      - name: Publish the binaries
        run: |
          sha256sum tenon-* >SHA256SUMS
          flags=(--verify-tag --generate-notes --notes-file notes.md)
          if [[ $GITHUB_REF_NAME == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" tenon-* SHA256SUMS
