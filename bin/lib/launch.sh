#!/bin/sh
# Every name in bin/ links here, because the client builds nothing when it installs a plugin.
# In the client's own copy of the plugin, the binaries replace those links once they are ready. In a checkout the links
# stay and hooks run on every turn, so nothing below then starts a process before the exec.

name=${0##*/}
self=$0
while [ ! -e "${self%/*}/lib/launch.sh" ] && target=$(readlink "$self"); do
    case $target in /*) self=$target ;; *) self=${self%/*}/$target ;; esac
done
root=${self%/*}/..
config=${CLAUDE_CONFIG_DIR:-$HOME/.claude}

version=
while [ -z "$version" ] && read -r line; do
    case $line in *'"version"'*) version=${line#*\"version\"*\"} && version=${version%%\"*} ;; esac
done <"$root/.claude-plugin/plugin.json"

# The Bash tool has no CLAUDE_PLUGIN_DATA, or one that another plugin exported.
case ${CLAUDE_PLUGIN_DATA##*/} in
memcore-*) data=$CLAUDE_PLUGIN_DATA ;;
*)
    data=$config/plugins/data/memcore-inline
    for folder in "$config"/plugins/data/memcore-*; do
        [ ! -d "$folder/builds/$version" ] || data=$folder
        [ ! -d "$folder/builds/$version/bin" ] || break
    done
    ;;
esac
build=$data/builds/$version

# For `setup` and `doctor`, which cannot tell these from where their binary is.
export MEMCORE_PLUGIN_ROOT="$root" MEMCORE_PLUGIN_DATA="$data"

# A checkout may have been pulled since it was built, so each build in it is asked its version once.
checkout=$root/target/release
if [ -x "$checkout/$name" ]; then
    checked=$checkout/.memcore-$version
    # shellcheck disable=SC3013 # Every sh in use has -nt, and so has POSIX since 2024.
    if [ -e "$checked" ] && ! [ "$checkout/claude-memory" -nt "$checked" ]; then
        exec "$checkout/$name" "$@"
    elif [ "$("$checkout/claude-memory" --version 2>/dev/null)" = "claude-memory $version" ]; then
        { touch "$checked" && "$checkout/claude-memory" catch-up; } >/dev/null 2>&1 </dev/null
        exec "$checkout/$name" "$@"
    fi
fi
if [ -x "$build/bin/$name" ]; then
    # The client may have made a fresh copy. No other hook of ours runs beside these two, to be replaced as it starts.
    case $name in session-start | prompt-recall)
        # shellcheck source=bin/lib/common.sh
        . "$root/bin/lib/common.sh"
        replace_links "$root" "$data" "$build/bin"
        ;;
    esac
    exec "$build/bin/$name" "$@"
fi

# This one runs before every tool call, and has no event to keep for later.
[ "$name" != tool-guard ] || exit 0
# Codex starts no download or build. An import finds its sessions later.
[ -z "$MEMCORE_HOOK" ] || [ "$name" = claude-memory ] || exit 0
# shellcheck source=bin/lib/unbuilt.sh
. "$root/bin/lib/unbuilt.sh"
