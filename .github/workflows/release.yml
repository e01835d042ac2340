# A tag such as v1.2.3 publishes a release with one bundle for each platform. The installers download these.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  # Makes and checks the bundles, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # musl, so that one static build runs on every distribution.
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      # At a fixed address a hook has no table of pointers to patch, and starts sooner.
      CARGO_TARGET_X86_64_UNKNOWN_LINUX_MUSL_RUSTFLAGS: -C relocation-model=static
      CARGO_TARGET_AARCH64_UNKNOWN_LINUX_MUSL_RUSTFLAGS: -C relocation-model=static
      # Otherwise users would need the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check the tag against the manifest
        if: github.event_name == 'push'
        run: |
          . bin/lib/common.sh
          test "v$(plugin_version .)" = "$GITHUB_REF_NAME"
      - name: Install musl
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - name: Install Python, which packs the zip file
        if: runner.os == 'Windows'
        uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
          rustup default stable
      - name: Make the bundle
        run: .ci/bundle "$TARGET"
      - name: Check that the binaries are static
        if: runner.os != 'macOS'
        run: |
          . bin/lib/common.sh
          # shellcheck disable=SC2154 # common.sh sets it.
          for name in $binaries; do
            file=target/$TARGET/release/$name
            if [ "$RUNNER_OS" = Linux ]; then
              file "$file" | grep -E 'statically linked|static-pie linked'
            else
              test "$(grep -aci 'vcruntime[0-9_]*\.dll' "$file.exe")" = 0
            fi
          done
      - name: Run the hooks from the bundle
        if: runner.os != 'Windows'
        run: |
          tar -xzf target/bundle/*.tar.gz -C "$RUNNER_TEMP" --strip-components 1
          "$RUNNER_TEMP/install.sh" --demo
      - name: Install the bundle with Windows PowerShell, and run a hook
        if: runner.os == 'Windows'
        shell: powershell
        run: |
          tar.exe -xf (Resolve-Path target/bundle/*.zip).Path -C $env:RUNNER_TEMP --strip-components 1
          $env:CLAUDE_BIN = "$env:RUNNER_TEMP\claude.cmd"
          Set-Content $env:CLAUDE_BIN '@exit /b 0'
          & "$env:RUNNER_TEMP\install.ps1"
          if ($LASTEXITCODE -ne 0) { exit 1 }
          Set-Content event.json '{"session_id":"00000000-0000-4000-8000-000000000001","transcript_path":"C:/none.jsonl","hook_event_name":"SessionStart","source":"startup"}'
          $brief = cmd /c "$env:LOCALAPPDATA\memcore\plugin\bin\session-start.exe <event.json"
          if ("$brief" -notmatch 'additionalContext') { throw "session-start printed: $brief" }
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/bundle/memcore-*
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: bundle
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -c ./*.sha256
          # It exists already if the tag was made on GitHub's page for releases.
          if gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" --clobber ./memcore-*
          else
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./memcore-*
          fi
