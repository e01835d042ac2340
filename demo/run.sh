#!/bin/sh
# Usage: run.sh BINARIES [TRANSCRIPT]. Started by `install.sh --demo`.
# Tells a story with the real hooks, or shows what Claude would get back after a compaction of TRANSCRIPT.
set -eu

demo=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd -P)
binaries=$(CDPATH='' cd -- "$1" && pwd -P)
own_transcript=${2:-}
case $own_transcript in '' | /*) ;; *) own_transcript=$PWD/$own_transcript ;; esac
# shellcheck source=demo/stage.sh
. "$demo/stage.sh"

new_session 1a2b3c4d
if [ -n "$own_transcript" ]; then
    cp "$own_transcript" "$home/$transcript"
    hook recharge-inject SessionStart '"source":"compact"'
    if [ ! -s "$home/output" ]; then
        echo "No messages from a user were found. Give the .jsonl transcript of a main session." >&2
        exit 1
    fi
    printf 'After a compaction of this session, Claude would get this back. No model was called.\n\n'
    cat "$home/output"
    exit
fi

echo "Lines with | are memcore's real output, wrapped and with some lines left out."
echo "The dialogue is scripted, and a script plays the model that proposes rules."

title "1. You correct Claude"
hook session-start SessionStart '"source":"startup"'
you "Move the invoice export from cron to a job queue."
claude_says "I will start with npm install pg."
you "We use pnpm in this repo, never npm."
claude_says "Done, with pnpm. The queue is in Postgres and not Redis, so that a job and its invoice are saved in one transaction."
hook capture-learnings SessionEnd '"reason":"prompt_input_exit"'
narrate "The session ends. memcore checks the model's proposal against your words:"
run claude-memory rules >"$home/output"
show "never npm" "$(sed -n 1,2p "$home/output")"

title "2. The next session knows where you stopped"
narrate "Claude starts with this, besides MEMORY.md:"
new_session 5e6f7a8b
hook session-start SessionStart '"source":"startup"'
show "is not deployed" "$(field additionalContext | sed -n '/^Where/,/^<\//p' | sed '$d')"

title "3. A wrong command is held before it runs"
you "Add a CSV download. Use semicolons: our accountant's Excel needs them."
claude_tries "npm install csv-stringify"
[ "$(field permissionDecision)" = deny ] || fail "the command was not held"
show "never npm" "$(field permissionDecisionReason | sed -n 1,2p)"
claude_tries "pnpm add csv-stringify"
[ ! -s "$home/output" ] || fail "the right command was held"
narrate "That one passes."

title "4. Your exact words survive a compaction"
you "Never put customer emails in that file."
hook capture-learnings PreCompact '"trigger":"auto"'
[ -s "$home/output" ] || fail "the summariser was not told what to keep"
record system '"subtype":"compact_boundary"'
narrate "The context fills up and is compacted. Claude gets this back:"
hook recharge-inject SessionStart '"source":"compact"'
show "Use semicolons" "$(sed -n '/own words/,/^$/p' "$home/output" | sed '/^===/d')"

title "5. A question is answered from an earlier conversation"
you "Why did we put the queue in Postgres and not Redis?"
narrate "memcore searches, with no model, and adds a note to your prompt:"
show "one transaction" "$(field additionalContext | sed -n '/^- /p')"

title "Nothing was installed or sent anywhere. To install memcore, run ./install.sh"
