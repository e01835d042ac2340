# shellcheck shell=sh
# Plays Claude Code's part for the demo: writes transcripts, runs the hooks and prints their answers.
# The caller sets `binaries` and `demo`. Everything happens in a temporary home folder.

home=$(mktemp -d "${TMPDIR:-/tmp}/memcore-demo.XXXXXX")
home=$(cd "$home" && pwd -P)
trap 'rm -rf "$home"' EXIT
trap 'exit 1' HUP INT TERM PIPE
json_home=$(printf '%s' "$home" | sed 's/[\\"]/\\&/g')
mkdir -p "$home/shop/.git" "$home/.claude/projects/demo" "$home/.claude/memcore"
# Otherwise the worker, and the demo with it, could wait ten minutes for a session to go idle.
printf '[learning]\nidle_seconds = 1\n' >"$home/.claude/memcore/config.toml"
echo 'ref: refs/heads/main' >"$home/shop/.git/HEAD"
cd "$home/shop" || exit

# Runs one of our programs with nothing of the user's environment.
run() {
    program=$1
    shift
    env -i HOME="$home" PATH="$home/no-programs" CLAUDE_BIN="${demo:?}/model.sh" CLAUDE_CODE_SESSION_ATTENDED=1 \
        "${binaries:?}/$program" "$@"
}

# new_session FIRST_8_DIGITS_OF_ITS_ID
new_session() {
    session=$1-0000-4000-8000-000000000000
    transcript=.claude/projects/demo/$session.jsonl
    records=0
    parent=null
}

# hook PROGRAM EVENT JSON_FIELDS: leaves the answer in $home/output, and waits for any worker that it started.
hook() {
    printf '{"session_id":"%s","transcript_path":"%s/%s","cwd":"%s/shop","hook_event_name":"%s",%s}\n' \
        "$session" "$json_home" "$transcript" "$json_home" "$2" "$3" | run "$1" >"$home/output" || fail "$1 failed"
    run claude-memory worker --wait || fail "the worker failed"
}

# record TYPE JSON_FIELDS
record() {
    records=$((records + 1))
    printf '{"type":"%s","uuid":"%s","parentUuid":%s,"sessionId":"%s","cwd":"%s/shop","gitBranch":"main","timestamp":"%s",%s}\n' \
        "$1" "$session-$records" "$parent" "$session" "$json_home" "$(date -u +%Y-%m-%dT%H:%M:%SZ)" "$2" >>"$home/$transcript"
    parent=\"$session-$records\"
}

# Wraps standard input to 80 columns: `wrap FIRST_PREFIX NEXT_PREFIX`.
wrap() {
    awk -v first="$1" -v later="$2" 'NF {
        line = first $1
        for (i = 2; i <= NF; i++) {
            if (length(line " " $i) <= 80) line = line " " $i
            else { print line; line = later $i }
        }
        print line
    }'
}

title() {
    printf '\n%s\n' "$1"
}

narrate() {
    printf '%s\n' "$1" | wrap '  ' '  '
}

you() {
    printf '%s\n' "$1" | wrap '  You:    ' '          '
    hook prompt-recall UserPromptSubmit "\"prompt\":\"$1\""
    record user "\"origin\":{\"kind\":\"human\"},\"message\":{\"role\":\"user\",\"content\":\"$1\"}"
}

claude_says() {
    printf '%s\n' "$1" | wrap '  Claude: ' '          '
    record assistant "\"message\":{\"role\":\"assistant\",\"content\":[{\"type\":\"text\",\"text\":\"$1\"}]}"
}

claude_tries() {
    printf '  Claude: $ %s\n' "$1"
    hook tool-guard PreToolUse "\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"$1\"}"
}

fail() {
    printf '\nThe demo failed: %s. Please report this.\nThe last program printed:\n' "$1" >&2
    cat "$home/output" >&2
    [ ! -f "$home/.claude/memcore/memcore.log" ] || cat "$home/.claude/memcore/memcore.log" >&2
    exit 1
}

# Prints the text of a field in the last hook's JSON.
field() {
    sed -En 's/.*"'"$1"'":"(([^"\\]|\\.)*)".*/\1/p' "$home/output" | awk '{ gsub(/\\n/, "\n"); gsub(/\\"/, "\""); print }'
}

# show EXPECTED_WORDS TEXT: prints memcore's text, and stops the demo if it lacks what the story needs.
show() {
    case $2 in *"$1"*) ;; *) fail "memcore did not say '$1'" ;; esac
    printf '%s\n' "$2" | wrap '  | ' '  |   '
}
