import json
import shutil
import time

import pytest

from mock_api import answer, strings, text
from mock_responses import call, custom, say
from other_agents import Codex, CodexTerminal, Gemini
from sandbox import REPOSITORY, Terminal, wait_until

CORRECTION = "No! In this repo we always use pnpm, never npm."
RULE = "Install packages with pnpm, never npm."
CHOICE = "We have decided to keep invoices in Postgres, because SQLite locks under two workers."
DECISION = "Invoices are kept in Postgres, because SQLite locks under two workers."
LONG_REPLY = "Understood, I will keep to that from here on. " * 6


@pytest.fixture
def codex(box):
    codex = Codex(box)
    yield codex
    codex.api.close()


def learns(box, words, **operation):
    box.api.learn = lambda request: answer({"operations": [{"op": "add", **operation}] * (words in strings(request))})


def found(box, query):
    return json.loads(box.run("claude-memory", "search", "--json", query))["hits"]


def sessions(box, *flags):
    return json.loads(box.run("claude-memory", "sessions", "--json", *flags))["sessions"]


def test_a_rule_given_in_claude_code_reaches_codex(box, codex):
    learns(box, CORRECTION, kind="feedback", text=RULE, evidence=CORRECTION, trigger={"before": "npm install"})
    box.api.replies = [text(LONG_REPLY)]
    with Terminal(box) as terminal:
        terminal.submit(CORRECTION)
        terminal.wait("Understood")
        terminal.wait_for_stop_hooks()
    wait_until("the rule is learnt", lambda: RULE in box.memory(), box.log)
    box.run("claude-memory", "remember", "Migrations are generated.", "--before-edit", "db/*.sql")
    codex.exec("Hello.")
    assert RULE not in codex.context()

    assert "to the configured model" in box.run("claude-memory", "setup", "--agent", "codex")
    patch = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: db/b.sql\n+b\n*** End Patch"
    codex.api.replies = [call("exec_command", {"cmd": "touch ran; npm install left-pad"}), custom("apply_patch", patch)]
    first = len(codex.api.requests)
    assert "Failed" not in codex.exec("Add left-pad.")
    assert RULE in strings(codex.api.requests[first]["input"])
    assert codex.context().count("memcore held this call") == 2
    assert not (box.project / "ran").exists() and not (box.project / "a.txt").exists()
    assert not [hit for hit in found(box, "pnpm") if hit.get("agent") == "codex"], "our own text is not taken in"

    box.run("claude-memory", "uninstall")
    assert "hook:" not in codex.exec("Hello.") and not (codex.home / "hooks.json").exists()


def test_a_decision_made_in_codex_is_found_from_claude_code(box, codex):
    learns(box, CHOICE, kind="decision", text=DECISION, evidence=CHOICE)
    box.run("claude-memory", "setup", "--agent", "codex")
    assert "Codex skips 11 memcore hooks" in box.run("claude-memory", "doctor")
    patch = "*** Begin Patch\n*** Add File: db/invoices.sql\n+create table invoices\n*** End Patch"
    codex.api.replies = [custom("apply_patch", patch), say(LONG_REPLY)]
    with CodexTerminal(box) as terminal:
        terminal.choose("Trust all and continue")
        terminal.wait("Ask Codex")
        terminal.submit(CHOICE)
        terminal.wait("Understood")
        for words in ("A walrus to take back", "A narwhal to take back"):
            codex.api.replies = [say("Noted for now.")]
            terminal.submit(words)
            terminal.wait("Noted for now.")
            wait_until("it is stored", lambda words=words: found(box, words.split()[1]), box.log)
            for key, then in (("Escape", ""), ("Escape", "Browsing transcript"), ("Enter", "Conversation reverted")):
                time.sleep(0.7)  # Two keys in quick succession are taken for one escape sequence.
                terminal.tmux("send-keys", key)
                terminal.wait(then)
            wait_until("the turn is gone", lambda: "Noted for now." not in terminal.screen(), terminal.screen)
            terminal.tmux("send-keys", "C-u")
        codex.api.replies = [say("Goodbye.")]
        terminal.submit("That is all for today")
        terminal.wait("Goodbye.")
        terminal.quit()
    box.run("claude-memory", "flush")
    assert "Codex skips" not in box.run("claude-memory", "doctor")
    assert found(box, "goodbye") and not found(box, "walrus") and not found(box, "narwhal")

    result = box.bash("claude-memory search invoices Postgres")
    assert "in Codex session" in result and CHOICE in result
    assert DECISION in strings(box.api.chat[-1])
    (session,) = sessions(box, "--file", "db/invoices.sql")
    box.run("sh", "-c", session["resume"].replace("codex resume", "codex exec resume") + " Again.")
    assert CHOICE in codex.context() and "walrus" not in codex.context()


@pytest.mark.parametrize("source", ["installed", "checkout"])
def test_the_plugins_folder_is_silent_until_asked_and_never_speaks_twice(box, codex, source):
    box.run("claude-memory", "remember", RULE)
    folder = box.home / ".local/share/memcore/plugin"
    if source == "checkout":
        # Claude Code has built this version, as it does for a plugin from the marketplace.
        version = json.loads((folder / ".claude-plugin/plugin.json").read_text())["version"]
        shutil.copytree(folder / "bin", box.config / f"plugins/data/memcore-memcore/builds/{version}/bin")
        folder = box.root / "checkout"
        for part in (".claude-plugin", ".codex-plugin", "bin", "hooks", "commands", "skills"):
            shutil.copytree(REPOSITORY / part, folder / part, symlinks=True)
    box.run("codex", "plugin", "marketplace", "add", folder)
    box.run("codex", "plugin", "add", "memcore@memcore")
    for step, copies in (
        ((), 0),
        (("config", "set", "history.agents", "codex"), 1),
        (("setup", "--agent", "codex"), 1),
    ):
        if step:
            box.run("claude-memory", *step)
        output = codex.exec("Hello there.")
        assert "SessionStart Completed" in output and "Failed" not in output and "clamping" not in output, output
        assert codex.context().count(RULE) == copies
        assert bool(sessions(box)) == bool(copies)


def test_gemini_cli_gets_the_server_and_its_sessions_join_the_history(box):
    gemini = Gemini(box)
    try:
        before = gemini.settings.read_text()
        box.run("claude-memory", "remember", RULE)
        box.run("claude-memory", "setup", "--agent", "gemini")
        learns(box, CHOICE, kind="decision", text=DECISION, evidence=CHOICE)
        calls = {
            "mcp_memcore_search": {"query": "pnpm"},
            "run_shell_command": {"command": "ls missing-folder"},
            "write_file": {"file_path": "invoices.sql", "content": "create table invoices"},
        }
        gemini.replies = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls.items()]
        gemini.replies.append({"text": LONG_REPLY})
        gemini.ask(CHOICE)
        assert RULE in strings(gemini.requests[-1]["contents"])

        box.run("claude-memory", "flush")
        assert DECISION in box.memory()
        assert [(hit["agent"], "Exit code 2" in hit["text"]) for hit in found(box, "missing-folder")] == [
            ("gemini", True)
        ]
        (session,) = sessions(box, "--file", "invoices.sql")
        gemini.ask("One more walrus.", *session["resume"].split()[-2:])
        assert [hit["session_id"] for hit in found(box, "walrus")] == [session["id"]]
        box.run("claude-memory", "uninstall")
        assert gemini.settings.read_text() == before
    finally:
        gemini.close()
