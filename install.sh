#!/bin/sh
# Builds memcore and installs it as a Claude Code plugin. Safe to run again.
set -eu

source_dir=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd -P)
binaries="session-start extract-learnings capture-learnings recharge-inject gc-memory prompt-recall claude-memory"

usage() {
    cat <<END
Usage: ./install.sh                      build, install or update the plugin
       ./install.sh --demo [TRANSCRIPT]  show what Claude would be handed; installs nothing
END
}

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit 1
}

missing=""
need() {
    missing="$missing
  - $1"
}

find_build_tools() {
    cargo=$(command -v cargo || true)
    if [ -z "$cargo" ] && [ -x "${CARGO_HOME:-$HOME/.cargo}/bin/cargo" ]; then
        cargo=${CARGO_HOME:-$HOME/.cargo}/bin/cargo
    fi
    [ -n "$cargo" ] || need "cargo (Rust): get it from https://rustup.rs"
    command -v "${CC:-cc}" >/dev/null ||
        need "a C compiler: 'apt install build-essential', 'dnf install gcc', or on macOS 'xcode-select --install'"
}

find_client() {
    client=${CLAUDE_BIN:-$(command -v claude || echo "$HOME/.local/bin/claude")}
    command -v "$client" >/dev/null ||
        need "Claude Code ('claude'): 'npm install -g @anthropic-ai/claude-code', or set CLAUDE_BIN to its path"
}

stop_if_missing() {
    [ -z "$missing" ] || fail "install these first, then run this again:$missing"
}

build() {
    echo "Building memcore (the first time takes a few minutes)..." >&2
    target_dir=${CARGO_TARGET_DIR:-$source_dir/target}
    "$cargo" build --release --locked --quiet --manifest-path "$source_dir/Cargo.toml" --target-dir "$target_dir" </dev/null ||
        fail "the build failed, and nothing was installed. If Rust is too old, run 'rustup update'."
    built=$(CDPATH='' cd -- "$target_dir/release" && pwd -P)
}

# The client copies all of a plugin's folder, so it gets one without sources or target/.
stage() {
    fresh=$plugin_dir.new
    rm -rf "$fresh" "$plugin_dir.old"
    mkdir -p "$fresh/bin" || fail "cannot write to $fresh. Set XDG_DATA_HOME to a folder of yours."
    for part in .claude-plugin hooks commands skills LICENSE; do
        cp -R "$source_dir/$part" "$fresh/"
    done
    for binary in $binaries; do
        cp "$built/$binary" "$fresh/bin/"
    done
    # Swapped in whole, so that a running session never meets half a binary.
    [ ! -e "$plugin_dir" ] || mv "$plugin_dir" "$plugin_dir.old"
    mv "$fresh" "$plugin_dir"
    rm -rf "$plugin_dir.old"
}

plugin_command() {
    output=$("$client" plugin "$@" 2>&1 </dev/null) ||
        fail "'claude plugin $*' failed. Mend what it says, or run 'claude update', then run this again:
$output"
}

register() {
    plugin_command marketplace add "$plugin_dir"
    plugin_command install memcore@memcore
    plugin_command update memcore@memcore
}

link_command() {
    ours=$plugin_dir/bin/claude-memory
    link=$HOME/.local/bin/claude-memory
    case $(readlink "$link" || true) in
    */memcore/plugin/bin/claude-memory) is_ours=true ;;
    *) is_ours=false ;;
    esac
    if [ ! -e "$link" ] || $is_ours; then
        # -f replaces a link whose target is gone, or is an earlier install of ours in another folder.
        { mkdir -p "$HOME/.local/bin" && ln -sf "$ours" "$link"; } ||
            echo "Note: cannot create $link. The command is $ours."
    fi
    for other in "$link" "$(command -v claude-memory || true)"; do
        if [ -e "$other" ] && ! cmp -s "$other" "$ours"; then
            echo "Note: $other is another program and shadows ours; cc-simple-memory used the same name."
            echo "  The plugin is not affected. To get ours in your shell: ln -sf '$ours' '$other'"
            break
        fi
    done
    case ":$PATH:" in
    *":$HOME/.local/bin:"*) ;;
    *) echo "Note: add $HOME/.local/bin to your PATH to run claude-memory in your shell." ;;
    esac
}

[ -n "${HOME:-}" ] || fail "HOME is not set. Set it to your home folder."
case "${1:-}:$#" in
:0)
    find_build_tools
    find_client
    stop_if_missing
    build
    plugin_dir=${XDG_DATA_HOME:-$HOME/.local/share}/memcore/plugin
    stage
    register
    echo "Installed memcore from $plugin_dir."
    link_command
    echo "It is active from your next Claude Code session. 'claude-memory stats' shows what it is doing."
    ;;
--demo:[12])
    transcript=${2:-$source_dir/demo/session.jsonl}
    { [ -f "$transcript" ] && [ -r "$transcript" ]; } ||
        fail "cannot read $transcript. Give a .jsonl file from ~/.claude/projects, or none for the sample."
    find_build_tools
    stop_if_missing
    build
    exec sh "$source_dir/demo/run.sh" "$built" "$transcript"
    ;;
-h:1 | --help:1) usage ;;
*)
    usage >&2
    exit 1
    ;;
esac
