# shellcheck shell=sh disable=SC2154 # launch.sh sets the variables.
# Saves a hook's event for `claude-memory catch-up`: which session it was, and none of its words.

# The same hash as `Environment::provider_hash`, so that a session is learnt from on its own account only.
provider_hash() {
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
