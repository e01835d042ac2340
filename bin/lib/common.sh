# shellcheck shell=sh disable=SC2034 # The scripts that source this use its variables.
# What the launcher, the background job, install.sh and the bundle must agree on.

binaries="session-start extract-learnings capture-learnings recharge-inject gc-memory prompt-recall slash-command tool-guard claude-memory"

# Sets `cargo`, and `missing` to one line for each tool that a build lacks.
find_build_tools() {
    missing=
    # A client started from the desktop does not have the PATH that rustup gave the shell.
    cargo=$(command -v cargo) || cargo=${CARGO_HOME:-$HOME/.cargo}/bin/cargo
    [ -x "$cargo" ] || need "cargo (Rust): get it from https://rustup.rs"
    has_c_compiler ||
        need "a C compiler: 'apt install build-essential', 'dnf install gcc', or on macOS 'xcode-select --install'"
}

has_c_compiler() {
    compiler=${CC:-cc}
    compiler=$(command -v "${compiler%% *}") || return
    # The cc of macOS is only a stub until the developer tools are installed. Running it then opens a dialog.
    [ -x "${compiler%/*}/xcode-select" ] || return 0
    { "${compiler%/*}/xcode-select" -p && "$compiler" --version; } >/dev/null 2>&1 </dev/null
}

need() {
    missing="$missing
  - $1"
}

plugin_version() {
    sed -n 's/.*"version": *"\([^"]*\)".*/\1/p' "$1/.claude-plugin/plugin.json"
}

# assemble SOURCE BINARIES FOLDER: makes a plugin that has real binaries in place of the launcher.
assemble() {
    mkdir -p "$3/bin" || return
    for part in .claude-plugin .codex-plugin hooks commands skills docs README.md LICENSE; do
        cp -R "$1/$part" "$3/" || return
    done
    for binary in $binaries; do
        cp "$2/$binary" "$3/bin/" || return
    done
}

# replace_links PLUGIN DATA BINARIES: puts each binary in place of its link to the launcher, so that hooks need no shell.
# Only the client's own copy of the plugin is changed, and never a checkout.
replace_links() {
    # shellcheck disable=SC3013 # Every sh in use has -ef, and so has POSIX since 2024.
    [ "$1/../../.." -ef "$2/../../cache" ] && [ -w "$1/bin" ] || return 0
    new=$1/bin/.new-$$
    for binary in $binaries; do
        [ -L "$1/bin/$binary" ] || continue
        { ln "$3/$binary" "$new" || cp "$3/$binary" "$new"; } && mv -f "$new" "$1/bin/$binary"
        rm -f "$new"
    done 2>/dev/null
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

# is_building FOLDER. The lock is a link to a process id, which after a kill may be anybody's.
is_building() {
    builder=$(readlink "$1/lock") || return
    { cat "/proc/$builder/cmdline" || ps -ww -o command= -p "$builder"; } 2>/dev/null | grep -aq 'bin/lib/build\.sh'
}
