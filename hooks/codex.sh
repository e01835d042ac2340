#!/bin/sh
# Runs the hook that $1 names, when Codex has loaded this folder as a plugin.

hook=${0%/*}/../bin/$1
[ ! -x "$hook" ] || exec "$hook"

# Codex copies a checkout without the links in bin/. The launcher then finds what Claude Code has built.
unset CLAUDE_PLUGIN_DATA
export MEMCORE_HOOK=codex-plugin
# shellcheck disable=SC2016 # The launcher takes the hook's name from the inner shell's $0.
exec /bin/sh -c '. "${0%/*}/lib/launch.sh"' "$hook"
