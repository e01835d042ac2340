#!/bin/sh
# Stands in for `claude -p`. It records the call under ~/model/calls and prints ~/model/TASK.json.
# ~/model/TASK.sh, if there is one, runs first: it may edit files, hang or exit.
PATH=/usr/bin:/bin
model=$HOME/model

case "$*" in
*'"goal"'*) task=notes ;;
*'"replies"'*) task=condense ;;
*'"journal"'*) task=learn ;;
*'"steps"'*) task=skills ;;
*'"retire"'*) task=summary ;;
*) task=cleanup ;;
esac

number=1000
until mkdir "$model/calls/$number" 2>/dev/null; do
    [ -d "$model/calls/$number" ] || exit 1
    number=$((number + 1))
done
call=$model/calls/$number
printf '%s\0' "$@" >"$call/arguments"
env >"$call/environment"
cat >"$call/input"
printf '%s' "$task" >"$call/task"

# shellcheck source=/dev/null
[ ! -e "$model/$task.sh" ] || . "$model/$task.sh"
cat "$model/$task.json"
! grep -q '"is_error": *true' "$model/$task.json"
