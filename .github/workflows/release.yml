name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable && host/package/build && host/package/try target/release/shadowlens
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.os }}
          path: |
            target/packages/*.tar.gz
            target/packages/*.mcpb

  # Last, since its npm package holds every platform's binary. The oldest runner links the oldest glibc.
  gather:
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: target/packages
          merge-multiple: true
      - run: rustup update stable && host/package/build
      - run: host/package/try npx --yes "file:$(realpath target/packages/*.tgz)"
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes target/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
