# shellcheck shell=sh disable=SC2154 # launch.sh sets the variables.
# What the launcher does while this version has no binaries: keep the event, start the job that gets them, say so once.

# shellcheck source=bin/lib/common.sh
. "$root/bin/lib/common.sh"
# shellcheck source=bin/lib/hold.sh
. "$root/bin/lib/hold.sh"

# Sets `state` and `message`, and `no_release` to the reason why the download gave nothing.
describe() {
    no_release=$(cat "$build/no-release" 2>/dev/null)
    if is_downloading; then
        state=downloading
        message="memcore $version is getting ready in the background: seconds if its release can be downloaded, or else a build of a few minutes.
It then starts by itself, and catches up on the sessions that ran meanwhile."
        return
    fi
    find_build_tools
    if [ -n "$missing" ]; then
        state=tools
        message="memcore is off, because building it needs:$missing
Once you have installed that, memcore builds itself and catches up. To try the download again now, type /memory-setup
in Claude Code. A later session tries it too. The other ways to install are in $root/docs/install.md"
    elif [ -e "$build/failed" ]; then
        state=failed
        message="memcore is off, because its build failed: see $build/build.log
If Rust is too old, run 'rustup update'. To try again now, type /memory-setup in Claude Code. A later session tries too."
    else
        state=building
        message="memcore $version is being built in the background, which takes a few minutes. $(progress)
It then starts by itself, and catches up on the sessions that ran meanwhile."
    fi
    message="${no_release:+$no_release
}$message"
}

is_downloading() {
    [ ! -e "$build/no-release" ] && [ ! -e "$build/failed" ] && [ ! -d "$build/bin" ]
}

# Reads the last state of cargo's progress bar, such as `Building [==>  ] 12/345: serde`.
progress() {
    steps=$(tr '\r' '\n' <"$build/build.log" | sed -n 's|^ *Building \[.*\] *\([0-9][0-9]*\)/\([0-9]*\).*|\1 of \2|p' | tail -n 1)
    if [ -n "$steps" ]; then echo "It has done $steps steps."; else echo "/memory-setup in Claude Code shows its progress."; fi
} 2>/dev/null

# A build that cannot succeed costs minutes each time: wait an hour, and after that a day.
is_retry_due() {
    if [ -e "$build/failed-before" ]; then minutes=1440; else minutes=60; fi
    [ "$name" = session-start ] && [ -n "$(find "$build/failed" -mmin "+$minutes")" ]
}

have_tools_come() {
    [ -s "$build/failed" ] && find_build_tools && [ -z "$missing" ]
}

# Lets the job start again, from the download.
clear_failure() {
    [ ! -e "$build/failed" ] || rm -rf "$build/no-release" "$build/failed"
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
    # Another reason for having no release is news too.
    # shellcheck disable=SC2119 # It reads standard input.
    told=$build/told-$state-$(printf '%s' "$no_release" | sha256 | cut -c1-8)
    [ "$CLAUDE_CODE_SESSION_ATTENDED" != 0 ] && mkdir "$told" || return
    printf '{"systemMessage":%s}\n' "$(as_json "$message")"
}

# Sets `event`, and `typed` to the name of the command. It fails unless the command is this plugin's.
read_command() {
    event=$(head -n 1)
    typed=$(printf '%s\n' "$event" | LC_ALL=C grep -aoE '"command_(name|source)": ?"[^"]*"' | tr -d ' \n')
    case $typed in *'"command_source":"plugin"'*) ;; *) return 1 ;; esac
    case $typed in *'"command_name":"memcore:'*) typed=${typed#*\"memcore:} && typed=${typed%%\"*} ;; *) return 1 ;; esac
}

# The user typed this and waits for it, so a download gets ten seconds to end. No other hook waits.
run_or_refuse_command() {
    tries=0
    while is_downloading && [ $((tries += 1)) -le 50 ]; do sleep 0.2; done
    if [ -d "$build/bin" ]; then
        printf '%s\n' "$event" | "$build/bin/slash-command"
        return
    fi
    describe
    # The other commands are stopped before Claude sees them, so that it cannot report a success.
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
    # The job may have ended, and caught up, just before the event was saved.
    if [ -d "$build/bin" ] && [ "$name" != slash-command ]; then
        "$build/bin/claude-memory" catch-up >/dev/null
        return
    fi
    mkdir -p "$build" || return
    # The link in the user's PATH goes through this one, and so follows updates.
    ln -sfn "$root" "$data/plugin"
    if [ "$name:$typed" = slash-command:memory-setup ]; then
        rm -rf "$build"/told-failed-*
        clear_failure
    elif have_tools_come; then
        clear_failure
    elif is_retry_due; then
        touch "$build/failed-before"
        clear_failure
    fi
    [ "$name" = slash-command ] || describe
    [ -e "$build/failed" ] || is_building "$build" || start_build
    if [ "$name" = slash-command ]; then run_or_refuse_command; else tell_once; fi
}

root=$(CDPATH='' cd -- "$root" && pwd -P)

if [ "$name" != claude-memory ]; then
    case $MEMCORE_DISABLE in 1 | [Tt][Rr][Uu][Ee] | [Yy][Ee][Ss] | [Oo][Nn]) exit 0 ;; esac
    (respond_to_hook) 2>/dev/null
    exit 0
fi

describe
if [ ! -e "$build/failed" ] && ! is_building "$build"; then
    message="memcore $version is not ready yet. Its download or build starts with your next prompt in Claude Code."
elif [ "$1" = setup ] && [ -e "$build/failed" ] && clear_failure 2>/dev/null; then
    rm -rf "$build"/told-failed-*
    message="$message
Another try starts with your next prompt in Claude Code."
fi
# For `setup`, this is the report that was asked for.
if [ "$1" = setup ]; then
    printf '%s\n' "$message"
    exit 0
fi
printf 'claude-memory: %s\nThis command did nothing.\n' "$message" >&2
exit 1
