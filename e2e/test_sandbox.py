"""With the client's Bash sandbox on, its folder is read-only to every command that Claude runs."""

import json
import sqlite3
from contextlib import closing

import pytest

from mock_api import answer, strings, text, tool
from sandbox import Terminal

SETTINGS = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
SAID = "The walrus export hangs on Mondays."
ENTRY = "Staging is on 8443."


@pytest.fixture
def confined(box):
    path = box.config / "settings.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "sandbox": SETTINGS}))
    assert result(box, f"test -w '{box.config}' || echo confined")["content"] == "confined"
    return box


def result(box, command):
    """The tool's result, when Claude runs this command."""
    box.bash(command)
    blocks = [
        block for message in box.api.chat[-1]["messages"] if message["role"] == "user" for block in message["content"]
    ]
    return [block for block in blocks if isinstance(block, dict) and block["type"] == "tool_result"][-1]


def test_reading_commands_work_with_and_without_a_writer_outside(confined):
    confined.ask(SAID)
    confined.run("claude-memory", "flush")
    confined.run("claude-memory", "remember", ENTRY)
    entry = json.loads(confined.run("claude-memory", "show", "--json"))["files"][0]["entries"][0]["id"]
    commands = ["search walrus", "search staging", f"expand {entry}", "show", f"why {entry}", "history", "stats"]
    commands += ["brief", "decisions", "export", "preferences", "skills list", "extract --dry-run", "doctor"]

    def check():
        done = result(confined, " && ".join(f"claude-memory {command}" for command in commands))
        assert not done.get("is_error"), done["content"]
        assert SAID in done["content"] and done["content"].count(ENTRY) >= 6 and "read-only here" in done["content"]

    check()
    with closing(sqlite3.connect(confined.config / "memcore/state.db")) as outside:
        outside.execute("SELECT * FROM jobs").fetchall()
        check()


def test_a_command_that_must_write_says_what_to_do(confined):
    for command in ("remember Lost.", "config set recall.max_hits 1", "setup --link --permissions"):
        done = result(confined, f"claude-memory {command}")
        assert done["is_error"] and "sandbox" in done["content"] and "terminal" in done["content"], done
    assert confined.memory() == ""


def test_the_slash_commands_work(confined):
    notes = {"goal": "Mend the export.", "decisions": [], "state": [], "blockers": [], "context": [], "preferences": []}
    confined.api.notes = lambda _: answer(notes)
    confined.api.replies = [text(f"Reply {number}.") for number in range(5)]
    with Terminal(confined) as terminal:

        def send(number, line):
            terminal.submit(line)
            terminal.wait(f"Reply {number}.")
            return strings(confined.api.chat[-1]["messages"])

        send(0, SAID)
        send(1, f"/remember {ENTRY}")
        assert ENTRY in confined.memory()
        send(2, "/forget staging")
        assert ENTRY not in confined.memory()
        assert "Mend the export." in send(3, "/session-recharge")
        send(4, "/memory-setup permissions")
    assert "global-memory.md" in (confined.config / "settings.json").read_text()


def test_the_skills_load_and_their_commands_run_without_a_question(confined):
    confined.run("claude-memory", "remember", "--pin", ENTRY)
    program = f'"{confined.home}/.local/share/memcore/plugin/bin/claude-memory"'
    for skill, command, expected in (
        ("memory-system", "stats --json", "1 entry, 1 pinned"),
        ("memory-recall", "search staging", "expand ID` shows a hit"),
        ("memory-config", "config get recall.max_hits --json", '"key": "recall.max_hits"'),
        ("memory-to-skill", "skills list", "There are no skill candidates"),
    ):
        confined.api.replies = [tool("Bash", {"command": f"{program} {command}"})]
        confined.ask(f"/{skill}")
        messages = confined.api.chat[-1]["messages"]
        assert expected in strings(messages) and '"is_error": true' not in json.dumps(messages), skill
