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
      fail-fast: false
      matrix:
        # Linux builds in Debian 12, so that the binary does not need the runner's newer glibc.
        include:
          - { os: ubuntu-24.04, container: "rust:bookworm" }
          - { os: ubuntu-24.04-arm, container: "rust:bookworm" }
          - { os: macos-26 }
          - { os: macos-26-intel }
          - { os: windows-2025 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      RUSTUP_TOOLCHAIN: stable
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      # The binary embeds text files, which must be the same on Windows.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: host/package/build
      - run: host/package/try target/packages/*
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.os }}
          path: |
            target/packages/*.tar.gz
            target/packages/*.mcpb

  # Last, since its npm package holds every platform's binary.
  gather:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v8
        with:
          path: target/packages
          merge-multiple: true
      - run: tar -xzf target/packages/*-linux-x64.tar.gz -C "$RUNNER_TEMP" --strip-components 1
      - run: host/package/build "$RUNNER_TEMP/shadowlens"
      - run: host/package/try target/packages/*.tgz
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes target/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
