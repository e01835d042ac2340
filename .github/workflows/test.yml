# Runs the Rust tests on every system that memcore supports, and the linters.
name: test

on: [push, pull_request]

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal --component clippy --no-self-update
          rustup default stable
      - name: Keep the models that the tests download
        uses: actions/cache@v4
        with:
          path: target/models/published
          key: models-${{ hashFiles('crates/memembed/src/catalogue.rs') }}
      # A program on Windows cannot have a time zone of its own, and no test should meet midnight.
      - name: Choose a time zone in which it is day
        if: runner.os == 'Windows'
        shell: pwsh
        run: Set-TimeZone -Id $(if ([DateTime]::UtcNow.Hour -in 6..17) { 'UTC' } else { 'UTC+12' })
      # PowerShell, because the PATH of Git Bash has programs that a user's does not.
      - name: Test
        shell: pwsh
        run: cargo test --workspace --locked --no-fail-fast
      # Each system compiles code that the others do not.
      - name: Lint the Rust code
        if: ${{ !cancelled() }}
        run: cargo clippy --workspace --all-targets --locked -- -D warnings

  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check the format of the Rust code
        run: cargo fmt --all --check
      - name: Lint the shell scripts
        if: ${{ !cancelled() }}
        run: git grep -lzE '^#!(/bin/sh|/usr/bin/env bash)' -- ':!crates/testkit/fixtures' ':!*.md' | xargs -0 shellcheck -x bin/lib/*.sh
      - name: Lint the workflows
        if: ${{ !cancelled() }}
        run: go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      - name: Lint the Python code
        if: ${{ !cancelled() }}
        working-directory: e2e
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          source "$RUNNER_TEMP/venv/bin/activate"
          pip install --quiet --requirement requirements.txt
          ruff check
          ruff format --check
          mypy
      - name: Lint the viewer's scripts
        if: ${{ !cancelled() }}
        working-directory: crates/memviewer
        run: |
          npm install --ignore-scripts --no-audit --no-fund
          npx --no-install prettier --check assets/*.js
          npx --no-install eslint assets
          npx --no-install tsc
