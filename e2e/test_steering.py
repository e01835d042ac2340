"""Review, promote, import and search at a real terminal, and what the real client then loads."""

import os
import pty
import subprocess
from contextlib import suppress

from mock_api import answer, strings, text
from sandbox import SHORT_DEADLINE, Terminal, wait_until

SAID = "We always use pnpm, never npm. Prices are stored in cents. Staging listens on port 8443. Deploys need a tag."
PNPM, CENTS, PORT, TAG = (
    "Use pnpm, never npm.",
    "Prices are stored in cents.",
    "Staging listens on port 8443.",
    "Deploys need a tag.",
)


def at_terminal(box, *arguments, typed):
    """Runs claude-memory in a pseudo-terminal in which these lines were typed, and returns what it showed."""
    screen, terminal = pty.openpty()
    os.write(screen, "".join(f"{line}\n" for line in typed).encode())
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    environment = {**box.env, "NO_COLOR": "1"}
    with subprocess.Popen(["claude-memory", *arguments], cwd=box.project, env=environment, **streams) as process:
        os.close(terminal)
        shown = b""
        # Linux reports the end of a terminal as an error.
        with open(screen, "rb", buffering=0) as output, suppress(OSError):
            while chunk := output.read(4096):
                shown += chunk
        assert process.wait(SHORT_DEADLINE) == 0, shown
    return shown.decode()


def next_request(box):
    box.ask("Hello.")
    return strings(box.api.chat[-1])


def test_only_what_the_user_accepts_reaches_claude(box):
    box.run("claude-memory", "config", "set", "learning.review", "true")
    operations = [{"op": "add", "text": entry, "evidence": entry[:-1].lower()} for entry in (PNPM, CENTS, PORT, TAG)]
    box.api.learn = lambda request: answer({"operations": operations if SAID in strings(request) else []})
    box.api.replies = [text("Understood, I will keep to that from here on. " * 6)]
    with Terminal(box) as terminal:
        terminal.submit(SAID)
        terminal.wait("Understood")
        terminal.wait_for_stop_hooks()
    wait_until("four proposals wait", lambda: "4 proposals" in box.run("claude-memory", "review"), box.log)
    with Terminal(box) as terminal:
        terminal.wait("4 proposed changes")
    assert box.memory() == ""

    order = sorted((PNPM, CENTS, PORT, TAG), key=box.run("claude-memory", "review").index)
    answers = {PNPM: ["what?", "a"], CENTS: ["e", "", "e", "Money is in cents."], PORT: ["r"], TAG: ["s"]}
    shown = at_terminal(box, "review", typed=[line for entry in order for line in answers[entry]])
    assert "1 proposal left" in shown
    entries = [line for line in box.memory().splitlines() if line.startswith("- ")]
    assert sorted(entries) == ["- Money is in cents.", f"- {PNPM}"]
    request = next_request(box)
    assert all(entry in request for entry in entries) and f"- {PORT}" not in request and f"- {TAG}" not in request


def test_claude_loads_a_promoted_entry_once_and_still_loads_agents_md(box):
    (box.project / "AGENTS.md").write_text("Run the linter before each commit.\n")
    entry = box.run("claude-memory", "remember", PNPM).split()[1]
    assert "Run the linter" in next_request(box)
    assert f"+- {PNPM}" in at_terminal(box, "promote", entry, typed=["y"])
    request = next_request(box)
    assert request.count(PNPM) == 1 and request.count("Run the linter") == 1 and PNPM not in box.memory()


def test_an_import_asks_before_it_changes_global_memory(box):
    box.run("claude-memory", "remember", "--global", PNPM)
    box.run("claude-memory", "remember", CENTS)
    assert "--no-global" in at_terminal(box, "export", typed=[])
    export = box.root / "shop.json"
    export.write_text(box.run("claude-memory", "export"))
    box.run("claude-memory", "undo")
    box.run("claude-memory", "undo")
    rules = box.config / "rules/global-memory.md"
    for typed, is_taken in (["n"], False), (["y"], True):
        assert PNPM in at_terminal(box, "import", str(export), "--restore", typed=typed)
        assert CENTS in box.memory() and (rules.exists() and PNPM in rules.read_text()) == is_taken


def test_a_search_names_a_word_that_nothing_has_but_only_at_a_terminal(box):
    box.run("claude-memory", "remember", "We dropped the nightly export from the configuration.")
    assert 'has the word "Redis"' in at_terminal(box, "search", "why did we drop Redis yesterday", typed=[])
    assert "Redis" not in box.run("claude-memory", "search", "why did we drop Redis")
    for query in ("why did we drop the exports last week", "Redis", "drop that wretched nightly export configuration"):
        assert "has the word" not in at_terminal(box, "search", query, typed=[]), query
