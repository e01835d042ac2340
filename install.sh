#!/bin/sh
# Installs memcore as a Claude Code plugin, from a checkout or a release bundle. Safe to run again.
set -eu

source_dir=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd -P)
# shellcheck source=bin/lib/common.sh
. "$source_dir/bin/lib/common.sh"

usage() {
    cat <<END
Usage: ./install.sh [--build]                    install or update the plugin
       ./install.sh [--build] --demo             see memcore work in a short story; installs nothing
       ./install.sh [--build] --demo TRANSCRIPT  see what a compaction of your own session would give back

It downloads this version's release, and builds if there is none. --build builds this checkout's own code.
END
}

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit 1
}

is_bundle() {
    [ ! -e "$source_dir/Cargo.toml" ]
}

find_client() {
    client=${CLAUDE_BIN:-$(command -v claude || echo "$HOME/.local/bin/claude")}
    command -v "$client" >/dev/null ||
        need "Claude Code ('claude'): 'npm install -g @anthropic-ai/claude-code', or set CLAUDE_BIN to its path"
}

stop_if_missing() {
    [ -z "$missing" ] || fail "install these first, then run this again:$missing"
}

# Sets `built` to the folder that has the binaries, and `parts` to the one that has the rest of the plugin.
get_binaries() {
    parts=$source_dir
    if is_bundle; then
        ! $must_build || fail "a bundle has no source code. Run --build in a checkout."
        check_bundle
    elif $must_build || ! download; then
        build
    fi
    stop_if_missing
}

check_bundle() {
    built=$source_dir/bin
    (cd "$source_dir" && sha256 -c SHA256SUMS >/dev/null 2>&1) ||
        fail "the bundle's files do not match its SHA256SUMS. Download and unpack it again."
    lift_quarantine
    "$built/claude-memory" --version >/dev/null 2>&1 ||
        fail "this bundle does not run here. Get the one for $(uname -s) on $(uname -m), or install from a checkout."
}

# macOS marks what a browser has downloaded, and then runs it only if Apple has notarised it.
lift_quarantine() {
    was_quarantined=false
    for binary in $binaries; do
        xattr -p com.apple.quarantine "$built/$binary" >/dev/null 2>&1 || continue
        xattr -d com.apple.quarantine "$built/$binary" ||
            fail "macOS has quarantined this bundle, and that cannot be lifted here. Unpack it in a folder of yours."
        was_quarantined=true
    done
    ! $was_quarantined || echo "Lifted the quarantine that macOS had put on the bundle's binaries." >&2
}

download() {
    # shellcheck source=bin/lib/release.sh
    . "$source_dir/bin/lib/release.sh"
    version=$(plugin_version "$source_dir")
    # Not /tmp by default, where many servers run no programs.
    downloads=${TMPDIR:-$HOME}/.memcore-download.$$
    mkdir -m 700 "$downloads" || return
    trap 'rm -rf "$downloads"' EXIT
    trap 'exit 1' HUP INT TERM
    echo "Looking for the release of memcore $version..." >&2
    if ! download_release "$source_dir" "$version" "$downloads"; then
        rm -rf "$downloads"
        printf '%s\n' "$no_release" >&2
        return 1
    fi
    printf '%s\n' "Downloaded and verified $shown" "To use this checkout's own code instead, add --build." >&2
    parts=$release
    built=$release/bin
}

build() {
    lacked=$missing
    find_build_tools
    missing=$missing$lacked
    stop_if_missing
    echo "Building memcore from this checkout. The first time takes a few minutes." >&2
    target_dir=${CARGO_TARGET_DIR:-$source_dir/target}
    case $target_dir in /*) ;; *) target_dir=$PWD/$target_dir ;; esac
    # cargo reads .cargo/config.toml only from where it runs.
    (cd "$source_dir" && "$cargo" build --release --locked --target-dir "$target_dir" </dev/null) ||
        fail "the build failed, and nothing was installed. If Rust is too old, run 'rustup update'."
    built=$target_dir/release
}

# The client copies all of a plugin's folder, so it gets one without sources or target/.
stage() {
    fresh=$plugin_dir.new
    rm -rf "$fresh" "$plugin_dir.old"
    assemble "$parts" "$built" "$fresh" || fail "cannot write to $fresh. Set XDG_DATA_HOME to a folder of yours."
    # Swapped in whole, so that a running session never meets half a binary.
    [ ! -e "$plugin_dir" ] || mv "$plugin_dir" "$plugin_dir.old"
    mv "$fresh" "$plugin_dir"
    rm -rf "$plugin_dir.old"
}

plugin_command() {
    output=$("$client" plugin "$@" 2>&1 </dev/null) ||
        fail "'claude plugin $*' failed. Fix what it says, or run 'claude update', then run this again:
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
    */memcore/plugin/bin/claude-memory | */memcore-*/plugin/bin/claude-memory) is_ours=true ;;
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
case "${OS:-}: $* " in
Windows_NT:*' --demo '*) fail "the demo needs Linux, macOS or WSL. README.md shows a part of it." ;;
Windows_NT:*) fail "on Windows, run this instead: powershell -ExecutionPolicy Bypass -File install.ps1" ;;
esac
missing=
must_build=false
for argument; do
    shift
    if [ "$argument" = --build ]; then must_build=true; else set -- "$@" "$argument"; fi
done
case "${1:-}:$#" in
:0)
    find_client
    get_binaries
    plugin_dir=${XDG_DATA_HOME:-$HOME/.local/share}/memcore/plugin
    stage
    register
    # An earlier install that never got built may have saved some sessions.
    "$plugin_dir/bin/claude-memory" catch-up >/dev/null || true
    echo "Installed memcore from $plugin_dir."
    link_command
    echo "It keeps the redacted text of your conversations on this machine. The off switches are in $plugin_dir/docs/privacy.md"
    echo "To search by meaning as well as by words, run 'claude-memory setup --semantic'. It downloads 182 MB."
    echo "It is active from your next Claude Code session. 'claude-memory doctor' checks that all is well."
    ;;
--demo:[12])
    transcript=${2:-}
    [ $# = 1 ] || { [ -f "$transcript" ] && [ -r "$transcript" ]; } ||
        fail "cannot read $transcript. Give a .jsonl file from ~/.claude/projects, or none for the story."
    get_binaries
    sh "$source_dir/demo/run.sh" "$built" "$transcript"
    ;;
-h:1 | --help:1) usage ;;
*)
    usage >&2
    exit 1
    ;;
esac
