# shellcheck shell=sh disable=SC2154 # launch.sh sets the variables.
# What the launcher does while this version has no binaries: keep the event, start the build, say so once.

# shellcheck source=bin/lib/common.sh
. "$root/bin/lib/common.sh"
# shellcheck source=bin/lib/hold.sh
. "$root/bin/lib/hold.sh"

# Sets `state` and `message`.
describe() {
    find_build_tools
    if [ -n "$missing" ]; then
        state=tools
        message="memcore is off, because building it needs:$missing
It builds by itself once that is there, and catches up. Or install a release bundle, which needs no Rust."
    elif [ -e "$build/failed" ]; then
        state=failed
        message="memcore is off, because its build failed: see $build/build.log
If Rust is too old, run 'rustup update'. /memory-setup tries again now, and a later session does so by itself."
    else
        state=building
        message="memcore $version is being built in the background, which takes a few minutes.
It then starts by itself, and catches up on the sessions held meanwhile."
    fi
}

# A build that cannot succeed costs minutes each time: wait an hour, and after that a day.
is_retry_due() {
    if [ -e "$build/failed-before" ]; then minutes=1440; else minutes=60; fi
    [ "$name" = session-start ] && [ -n "$(find "$build/failed" -mmin "+$minutes")" ]
}

# In a subshell and a session of its own, it outlives a hook's timeout and a closed terminal.
start_build() {
    if command -v setsid; then
        (setsid sh "$root/bin/lib/build.sh" "$data" "$version" &)
    else
        # Without setsid, as on macOS, job control gives it a process group of its own.
        sh -c 'set -m; nohup sh "$@" &' sh "$root/bin/lib/build.sh" "$data" "$version"
    fi
} </dev/null >/dev/null 2>&1

as_json() {
    printf '"%s"' "$(printf '%s\n' "$1" | tr -d '\000-\011\013-\037' | sed -e 's/[\\"]/\\&/g' -e '$!s/$/\\n/' | tr -d '\n')"
}

# Other events show the user nothing, or pass their output to the model.
tell_once() {
    case $name in session-start | prompt-recall | extract-learnings) ;; *) return ;; esac
    [ "$CLAUDE_CODE_SESSION_ATTENDED" != 0 ] && mkdir "$build/told-$state" || return
    printf '{"systemMessage":%s}\n' "$(as_json "$message")"
}

# Sets `typed` to the name of the command, and fails unless it is this plugin's.
read_command() {
    typed=$(head -n 1 | LC_ALL=C grep -aoE '"command_(name|source)": ?"[^"]*"' | tr -d ' \n')
    case $typed in *'"command_source":"plugin"'*) ;; *) return 1 ;; esac
    case $typed in *'"command_name":"memcore:'*) typed=${typed#*\"memcore:} && typed=${typed%%\"*} ;; *) return 1 ;; esac
}

# The other commands are stopped before Claude sees them, so that it cannot report a success.
answer_command() {
    if [ "$typed" = memory-setup ]; then
        printf '{"hookSpecificOutput":{"hookEventName":"UserPromptExpansion","additionalContext":%s}}\n' \
            "$(as_json "memcore result:
$message")"
    else
        printf '{"decision":"block","reason":%s}\n' "$(as_json "Not done, and nothing was saved or changed. Type /$typed again once memcore is running.
$message")"
    fi
}

respond_to_hook() {
    umask 077
    if [ "$name" = slash-command ]; then read_command || return; else hold_event; fi
    [ "$name:$typed" != slash-command:memory-setup ] || rm -rf "$build/failed" "$build/told-failed"
    # The build may have ended, and caught up, just before the event was saved.
    if [ -d "$build/bin" ]; then
        "$build/bin/claude-memory" catch-up >/dev/null
        return
    fi
    root=$(CDPATH='' cd -- "$root" && pwd -P) && mkdir -p "$build" || return
    # The link in the user's PATH goes through this one, and so follows updates.
    ln -sfn "$root" "$data/plugin"
    if is_retry_due; then mv -f "$build/failed" "$build/failed-before"; fi
    describe
    if [ "$state" = building ] && ! is_building "$build"; then start_build; fi
    if [ "$name" = slash-command ]; then answer_command; else tell_once; fi
}

if [ "$name" != claude-memory ]; then
    case $MEMCORE_DISABLE in 1 | [Tt][Rr][Uu][Ee] | [Yy][Ee][Ss] | [Oo][Nn]) exit 0 ;; esac
    (respond_to_hook) 2>/dev/null
    exit 0
fi

[ "$1" != setup ] || rm -rf "$build/failed" "$build/told-failed"
describe
if [ "$state" = building ] && ! is_building "$build"; then
    message="memcore $version is not built yet. Its build starts with your next prompt in Claude Code."
fi
# For `setup`, this is the report that was asked for.
if [ "$1" = setup ]; then
    printf '%s\n' "$message"
    exit 0
fi
printf 'claude-memory: %s\nThis command did nothing.\n' "$message" >&2
exit 1
