import json

from mock_api import strings, text, tool
from sandbox import Terminal, wait_until
from test_remembering import RULE, learns_the_rule, wait_for_entry


def read_and_add(box):
    """Returns whether each was allowed."""
    path = box.config / "rules/global-memory.md"
    command = "claude-memory remember --global 'Use metric units.'"
    box.api.replies = [tool("Read", {"file_path": str(path)}), tool("Bash", {"command": command})]
    box.ask("Note it.", "--permission-mode", "manual")
    return "requested permissions to read" not in strings(box.api.chat[-1]), "metric" in path.read_text()


def test_the_permissions_let_claude_read_and_add_to_global_memory(box):
    box.run("claude-memory", "remember", "--global", "Answer briefly.")
    assert read_and_add(box) == (False, False)
    box.run("claude-memory", "setup", "--permissions")
    assert read_and_add(box) == (True, True)


def is_allowed(box, call):
    box.api.replies = [call]
    result = json.loads(box.ask("Look it up.", "--permission-mode", "manual", "--output-format", "json"))
    return not result["permission_denials"]


def test_the_permissions_let_claude_look_things_up_and_change_nothing(box):
    def bash(arguments):
        return tool("Bash", {"command": f"claude-memory {arguments}"})

    lookups = [bash("sessions"), bash("search 'a b' --since 10d"), bash("rules")]
    lookups.append(tool("Skill", {"skill": "memcore:memory-recall"}))
    assert not any(is_allowed(box, call) for call in lookups)
    box.run("claude-memory", "setup", "--permissions")
    assert [is_allowed(box, call) for call in lookups] == [True] * len(lookups)
    changes = [bash("rules off 4be19c2"), bash("forget --everything"), bash("show > notes.md")]
    assert [is_allowed(box, call) for call in changes] == [False] * len(changes)


def test_memory_setup_reports_and_a_change_needs_the_users_approval(box):
    command = f'"{box.home}/.local/share/memcore/plugin/bin/claude-memory" setup --permissions'
    box.api.replies = [tool("Bash", {"command": command}), text("All set.")]
    with Terminal(box) as terminal:
        terminal.submit("/memory-setup")
        terminal.wait("Do you want to proceed?")
        assert "setup --permissions` adds these" in strings(box.api.chat[-1])
        # A dialog ignores keys at first.
        wait_until(
            "setup is done",
            lambda: terminal.tmux("send-keys", "Enter") or "All set." in terminal.screen(),
            terminal.screen,
        )
    assert "global-memory.md" in (box.config / "settings.json").read_text()


def test_uninstall_leaves_the_users_settings_and_memory_and_no_hook(empty):
    own = {"model": "opus", "permissions": {"allow": ["Bash(ls)"]}}
    settings = empty.config / "settings.json"
    settings.write_text(json.dumps(own))
    empty.install()
    empty.run("claude-memory", "setup", "--yes")
    empty.run("claude-memory", "remember", "Tabs, not spaces.")
    empty.run("claude-memory", "uninstall")
    # The client leaves its own two tables behind, empty.
    assert {name: value for name, value in json.loads(settings.read_text()).items() if value} == own
    assert not list(empty.home.glob(".local/**/*memcore*")) and not list(empty.home.glob(".local/bin/*"))
    empty.ask("hello")
    context = strings(empty.api.chat[-1])
    assert "Tabs, not spaces." in context and "Keep this project's memory up" not in context


def test_doctor_reads_the_real_clients_flags_and_login(box):
    report = box.run("claude-memory", "doctor", "--share")
    assert "every flag that model calls need" in report and "the API key from ANTHROPIC_API_KEY" in report
    assert str(box.home) not in report and not box.api.nested
    del box.env["ANTHROPIC_API_KEY"]
    report = box.run("claude-memory", "doctor", check=False, CLAUDE_CODE_OAUTH_TOKEN="made-up")
    assert "the only login is CLAUDE_CODE_OAUTH_TOKEN" in report


def test_without_safe_mode_a_call_still_carries_no_instructions_and_fires_no_hook(box):
    older = box.root / "older"
    refuse = """case "$*" in *--safe-mode*) echo "error: unknown option '--safe-mode'" >&2; exit 1 ;; esac"""
    older.write_text(f'#!/bin/sh\n{refuse}\nexec claude "$@"\n')
    older.chmod(0o755)
    box.env["CLAUDE_BIN"] = str(older)
    (box.config / "rules").mkdir()
    for path in (box.config / "CLAUDE.md", box.config / "rules/style.md", box.home / "CLAUDE.md"):
        path.write_text("Speak like a pirate.")
    learns_the_rule(box)
    box.ask(RULE)
    wait_for_entry(box)
    sent = strings(box.api.nested)
    assert "pirate" in strings(box.api.chat) and "pirate" not in sent and "Keep this project's memory up" not in sent
