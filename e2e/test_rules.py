import json

from mock_api import answer, strings, text, tool
from sandbox import Terminal, wait_until

CORRECTION = "No! In this repo we always use pnpm, never npm."
ENTRY = "Install packages with pnpm, never npm."
LONG_REPLY = "Understood, I will keep to that from here on. " * 6


def npm_runs(box):
    """Puts an `npm` on the PATH that only counts its runs, and returns a function that reads the count."""
    program, log = box.root / "bin/npm", box.root / "npm.log"
    program.write_text(f"#!/bin/sh\n[ \"$1\" != install ] || echo ran >> '{log}'\n")
    program.chmod(0o755)
    return lambda: len(log.read_text().split()) if log.exists() else 0


def install():
    return tool("Bash", {"command": "npm install left-pad"})


def remember(box, *arguments):
    box.run("claude-memory", "remember", *arguments)


def test_a_correction_stops_the_wrong_command_in_the_next_session_and_a_repeat_passes(box):
    runs = npm_runs(box)
    operation = {"op": "add", "kind": "feedback", "text": ENTRY, "evidence": "always use pnpm, never npm"}
    operation["trigger"] = {"before": "npm install"}
    box.api.learn = lambda request: answer({"operations": [operation] if CORRECTION in strings(request) else []})
    box.api.replies = [install(), text("Installed."), text(LONG_REPLY)]
    box.ask("Add left-pad.", "--allowedTools", "Bash")
    assert runs() == 1
    with Terminal(box) as terminal:
        terminal.submit(CORRECTION)
        terminal.wait("Understood")
        terminal.wait_for_stop_hooks()
    wait_until("the entry is learnt", lambda: ENTRY in box.memory(), box.log)

    box.api.replies = [install(), text("I will use pnpm.")]
    with Terminal(box, "--allowedTools", "Bash") as terminal:
        terminal.submit("Add the package again.")
        terminal.wait("I will use pnpm.")
        assert "claude-memory rules off" in terminal.screen()
        assert runs() == 1 and ENTRY in strings(box.api.chat[-1]["messages"][-2:])
        box.api.replies = [install(), text("Done with npm.")]
        terminal.submit("Use npm this once.")
        terminal.wait("Done with npm.")
        assert runs() == 2
    hits = json.loads(box.run("claude-memory", "search", "--json", "--exact", "memcore held"))["hits"]
    assert hits == []


def test_permissions_are_as_without_us(box):
    runs = npm_runs(box)
    remember(box, ENTRY, "--before", "npm install")
    box.api.replies = [install(), install()]
    output = json.loads(box.ask("Add it.", "--permission-mode", "manual", "--output-format", "json"))
    assert runs() == 0 and len(output["permission_denials"]) == 2

    box.api.replies = [install(), install(), text("Installed.")]
    with Terminal(box) as terminal:
        terminal.submit("Add left-pad, please.")
        terminal.wait("Do you want to proceed?")
        assert runs() == 0
        # The dialog ignores keys for a moment after it opens.
        wait_until("the answer is taken", lambda: terminal.tmux("send-keys", "Enter") or runs(), terminal.screen)
        terminal.wait("Installed.")
    assert runs() == 1


def test_a_finish_rule_fires_once_and_never_for_a_script(box):
    remember(box, "Run the linter after a change.", "--before-finish", "*.go", "--unless-ran", "make lint")

    def edit(name):
        return tool("Write", {"file_path": str(box.project / name), "content": "package main\n"})

    box.api.replies = [edit("a.go"), text("The answer.")]
    assert "The answer." in box.ask("Write it.", "--allowedTools", "Write")

    box.api.chat.clear()
    box.api.replies = [edit("b.go"), text("Finished."), edit("c.go"), text("Finished again.")]
    with Terminal(box, "--allowedTools", "Write") as terminal:
        terminal.submit("Write another file.")
        terminal.wait("Finished again.")
        wait_until("the second Stop is counted", lambda: "overridden 1" in box.run("claude-memory", "rules"))
    assert len(box.api.chat) == 4 and "memcore has a reminder" in strings(box.api.chat[2]["messages"])


def test_a_subagent_is_held_too_and_explore_gets_the_feedback(box):
    runs = npm_runs(box)
    remember(box, ENTRY, "--before", "npm install")
    task = {"description": "Look", "prompt": "Look at the packages.", "subagent_type": "Explore"}
    box.api.replies = [tool("Agent", {**task, "run_in_background": False}), install()]
    box.ask("Look around.", "--allowedTools", "Bash")
    own = [strings(request["messages"]) for request in box.api.chat if "Look around." not in strings(request)]
    assert ENTRY in own[0] and "memcore held this call" in own[1] and runs() == 0


def test_with_a_damaged_rule_file_every_call_goes_through(box):
    runs = npm_runs(box)
    remember(box, ENTRY, "--before", "npm install", "--block")
    box.bash("npm install")
    assert runs() == 0
    next(box.config.glob("memcore/rules/*.txt")).write_bytes(b"\x00\xff{")
    assert "memcore held" not in box.bash("npm install") and runs() == 1
