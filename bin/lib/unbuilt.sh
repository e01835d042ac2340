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

# Other events show the user nothing, or pass their output to the model.
tell_once() {
    case $name in session-start | prompt-recall | extract-learnings) ;; *) return ;; esac
    [ "$CLAUDE_CODE_SESSION_ATTENDED" != 0 ] && mkdir "$build/told-$state" || return
    printf '{"systemMessage":"%s"}\n' "$(printf '%s\n' "$message" | tr -d '\000-\011\013-\037' |
        sed -e 's/[\\"]/\\&/g' -e '$!s/$/\\n/' | tr -d '\n')"
}

respond_to_hook() {
    umask 077
    hold_event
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
    tell_once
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
# A command that fails would abort /memory-setup.
if [ "$1" = setup ]; then
    printf '%s\n' "$message"
    exit 0
fi
printf 'claude-memory: %s\n' "$message" >&2
exit 1
