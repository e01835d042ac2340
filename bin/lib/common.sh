# shellcheck shell=sh disable=SC2034 # The scripts that source this use its variables.
# What the launcher, the background build, install.sh and the bundle must agree on.

binaries="session-start extract-learnings capture-learnings recharge-inject gc-memory prompt-recall slash-command tool-guard claude-memory"

# Sets `cargo`, and `missing` to one line for each tool that a build lacks.
find_build_tools() {
    missing=
    # A client started from the desktop does not have the PATH that rustup gave the shell.
    cargo=$(command -v cargo) || cargo=${CARGO_HOME:-$HOME/.cargo}/bin/cargo
    [ -x "$cargo" ] || need "cargo (Rust): get it from https://rustup.rs"
    compiler=${CC:-cc}
    command -v "${compiler%% *}" >/dev/null ||
        need "a C compiler: 'apt install build-essential', 'dnf install gcc', or on macOS 'xcode-select --install'"
}

need() {
    missing="$missing
  - $1"
}

# assemble SOURCE BINARIES FOLDER: makes a plugin that has real binaries in place of the launcher.
assemble() {
    mkdir -p "$3/bin" || return
    for part in .claude-plugin .codex-plugin hooks commands skills LICENSE; do
        cp -R "$1/$part" "$3/" || return
    done
    for binary in $binaries; do
        cp "$2/$binary" "$3/bin/" || return
    done
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

# is_building FOLDER. The lock is a link to a process id, which after a kill may be anybody's.
is_building() {
    builder=$(readlink "$1/lock") || return
    { cat "/proc/$builder/cmdline" || ps -ww -o command= -p "$builder"; } 2>/dev/null | grep -aq 'bin/lib/build\.sh'
}
