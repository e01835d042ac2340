# shellcheck shell=sh disable=SC2154 # launch.sh sets the variables.
# Saves a hook's event for `claude-memory catch-up`: which session it was, and none of its words.

# Whether the client has a login that the hash below does not show. Linux tells by /proc, and macOS by ps.
has_other_login() {
    {
        /usr/bin/env
        if [ -d "/proc/${CLAUDE_PID:-0}" ]; then
            cat "/proc/$CLAUDE_PID/environ" "/proc/$CLAUDE_PID/cmdline" | tr '\0' '\n'
        elif [ -n "$CLAUDE_PID" ]; then
            ps -Eww -o command= -p "$CLAUDE_PID" | tr ' ' '\n'
        fi
    } 2>/dev/null | LC_ALL=C grep -aEq -e '^--setting(s|-sources)(=|$)' \
        -e '^CLAUDE_CODE_(OAUTH_TOKEN|API_KEY_FILE|SUBPROCESS_ENV_SCRUB|PROVIDER_MANAGED)[A-Z_]*=[^0]' \
        -e '^CLAUDE_CODE_USE_(MANTLE|GATEWAY|ANTHROPIC_)[A-Z_]*=[^0]' \
        -e '^ANTHROPIC_(PROFILE|CUSTOM_HEADERS|FEDERATION|IDENTITY|UNIX_SOCKET)[A-Z_]*=.'
}

# The session's account, as `memagents::claude_code::account` reads it, so that it is learnt from on that account only.
provider_hash() {
    if has_other_login; then
        printf 'unknown::unrecorded'
        return
    fi
    {
        printf '%s\0' "$ANTHROPIC_API_KEY" "$ANTHROPIC_AUTH_TOKEN" "$ANTHROPIC_BASE_URL" \
            "$ANTHROPIC_BEDROCK_BASE_URL" "$ANTHROPIC_FOUNDRY_API_KEY" "$ANTHROPIC_FOUNDRY_BASE_URL" \
            "$ANTHROPIC_FOUNDRY_RESOURCE" "$ANTHROPIC_VERTEX_BASE_URL" "$ANTHROPIC_VERTEX_PROJECT_ID" \
            "$AWS_BEARER_TOKEN_BEDROCK" "$AWS_PROFILE" "$CLAUDE_CODE_USE_BEDROCK" "$CLAUDE_CODE_USE_FOUNDRY"
        printf '%s' "$CLAUDE_CODE_USE_VERTEX"
    } | sha256 | cut -c1-16
}

hold_event() {
    case $name in
    session-start | extract-learnings | capture-learnings) ;;
    *)
        head -n 1 >/dev/null
        return
        ;;
    esac
    # Quotes inside a JSON string are escaped, so no text can pass for a key. The first of a name is the outermost.
    fields=$(head -n 1 | LC_ALL=C grep -aoE '"(session_id|transcript_path|hook_event_name|source)": ?"([^"\\]|\\.)*"' |
        awk -F '"' '!seen[$2]++' | paste -s -d , -)
    held=$config/memcore/held
    [ -n "$fields" ] && mkdir -p "$held" || return
    # One file for each session and event. An opt-out has its own, which nothing overwrites or prunes.
    file=$held/$(printf '%s' "$fields" | sha256 | cut -c1-16)${CLAUDE_SKIP_SESSION_LEARNINGS:+-out}.event
    printf '%s\0' "EVENT={$fields}" "PROVIDER=$(provider_hash)" "HOME=$HOME" \
        "CLAUDE_CODE_ENTRYPOINT=$CLAUDE_CODE_ENTRYPOINT" \
        "CLAUDE_CODE_PROJECT_DIR_NAME=$CLAUDE_CODE_PROJECT_DIR_NAME" \
        "CLAUDE_CODE_SESSION_ATTENDED=$CLAUDE_CODE_SESSION_ATTENDED" \
        "CLAUDE_CONFIG_DIR=$CLAUDE_CONFIG_DIR" \
        "CLAUDE_PROJECT_DIR=${CLAUDE_PROJECT_DIR:-$PWD}" \
        "CLAUDE_SKIP_SESSION_LEARNINGS=$CLAUDE_SKIP_SESSION_LEARNINGS" >"$file.$$" && mv -f "$file.$$" "$file"
    # By then the client has deleted the transcript.
    [ "$name" != session-start ] || find "$held" -type f -mtime +30 ! -name '*-out.event' -exec rm -f {} +
}
