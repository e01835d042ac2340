#!/bin/sh
# Runs the hooks in BINARIES on TRANSCRIPT in a throwaway home. Started by `install.sh --demo`.
set -eu

binaries=$1
transcript=$2
home=$(mktemp -d "${TMPDIR:-/tmp}/memcore-demo.XXXXXX")
trap 'rm -rf "$home"' EXIT
trap 'exit 1' INT TERM
home=$(cd "$home" && pwd -P)

session=00000000-0000-4000-8000-000000000001
copy=.claude/projects/demo/$session.jsonl
mkdir -p "$home/shop/.git" "$home/.claude/projects/demo" "$home/.claude/memcore"
cp -- "$transcript" "$home/$copy"
# No calls, and no `claude` to be found either.
printf '[spend]\ncalls_per_day = 0\n' >"$home/.claude/memcore/config.toml"
cd "$home/shop"

run() {
    program=$1
    shift
    env -i HOME="$home" PATH="$home/bin" "$binaries/$program" "$@"
}

# hook BINARY EVENT [SOURCE]
hook() {
    json_home=$(printf '%s' "$home" | sed 's/[\\"]/\\&/g')
    printf '{"session_id":"%s","transcript_path":"%s/%s","hook_event_name":"%s","source":"%s"}\n' \
        "$session" "$json_home" "$copy" "$2" "${3:-}" | run "$1"
}

title() {
    printf '\n──── %s\n\n' "$1"
}

title "1. When a session starts, Claude is told:"
hook session-start SessionStart startup |
    sed -e 's/.*"additionalContext":"//' -e 's/"},"systemMessage":.*//' -e 's/"}}$//' | awk '{ gsub(/\\n/, "\n"); print }'
hook extract-learnings Stop

title "2. Before a compaction, the summariser is told:"
hook capture-learnings PreCompact

title "3. After the compaction, Claude gets this back, with no model involved:"
memory=$(hook recharge-inject SessionStart compact)
printf '%s\n' "${memory:-Nothing: no words of a user were found. Is this the .jsonl transcript of a main session?}"

title "4. In the background, a model would be asked what later sessions should know:"
hook capture-learnings SessionEnd
run claude-memory worker --wait
run claude-memory extract --dry-run --session "$session" | sed -n '2,3p'
printf '\nThis demo called no model and installed nothing. With a model, step 3 also has the goal, decisions,\n'
printf 'state and corrections, and step 4 writes checked entries to MEMORY.md.\n'
