name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
        - {runner: ubuntu-24.04, asset: podstamp-linux-amd64, crt: +crt-static}
        - {runner: ubuntu-24.04-arm, asset: podstamp-linux-arm64, crt: +crt-static}
        # macOS has no static C library.
        - {runner: macos-15, asset: podstamp-darwin-arm64, crt: -crt-static}
        - {runner: windows-2025, asset: podstamp-windows-amd64.exe, crt: +crt-static, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      ASSET: ${{ matrix.asset }}
      CRT: ${{ matrix.crt }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - name: Build
      run: |
        cargo rustc --locked --release --bin podstamp -- -C "target-feature=$CRT"
        cp "target/release/podstamp$SUFFIX" "$ASSET"
    - name: Check the version and the main job
      run: |
        test "$("./$ASSET" --version)" = "podstamp ${GITHUB_REF_NAME#v}"
        "./$ASSET" --kbld <testdata/examples/kbld.yaml >stamped.yaml
        count() { grep -c 'kbld.k14s.io/images:' "$1"; }
        test "$(count stamped.yaml)" -gt "$(count testdata/examples/kbld.yaml)"
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.asset }}
        path: ${{ matrix.asset }}
        if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v4
      with:
        merge-multiple: true
    - name: Publish the binaries and their checksums
      env:
        GH_TOKEN: ${{ github.token }}
        GH_REPO: ${{ github.repository }}
      run: |
        sha256sum podstamp-* >SHA256SUMS
        changelog=$GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/docs/changelog.md
        gh release create "$GITHUB_REF_NAME" --verify-tag \
          --notes "Before you upgrade, read the [changelog]($changelog)." podstamp-* SHA256SUMS
