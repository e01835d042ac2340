#!/bin/sh
# Plays `claude -p` in the demo. It proposes one rule for the first session, and nothing otherwise.
set -eu

input=
while IFS= read -r line || [ -n "$line" ]; do input=$input$line; done

# Only the schema of the learning task has a journal.
case "$*:$input" in
*'"journal"'*'from cron to a job queue'*)
    answer='"left_off": "The invoice export runs on the queue, but is not deployed.", "journal": [], "operations": [{
        "op": "add", "scope": "project", "kind": "feedback", "text": "Use pnpm in this repo, never npm.",
        "evidence": "We use pnpm in this repo, never npm", "trigger": {"before": "npm install"}}]'
    ;;
*'"journal"'*) answer='"left_off": "", "journal": [], "operations": []' ;;
*) answer='"goal": "", "decisions": [], "state": [], "blockers": [], "context": [], "preferences": []' ;;
esac
printf '{"structured_output": {%s}}\n' "$answer"
