import json
import os

import pytest

from mock_api import strings
from sandbox import BINARIES, REPOSITORY, TARGET, script


def test_the_plugin_validates_in_the_checkout_and_as_staged(box):
    staged = box.home / ".local/share/memcore/plugin"
    for folder in (REPOSITORY, staged):
        for manifest in ("plugin.json", "marketplace.json"):
            assert "passed" in box.run("claude", "plugin", "validate", "--strict", folder / ".claude-plugin" / manifest)
    assert {path.name for path in staged.iterdir()} == {
        ".claude-plugin",
        ".codex-plugin",
        "LICENSE",
        "README.md",
        "bin",
        "commands",
        "docs",
        "hooks",
        "skills",
    }


def test_installing_again_keeps_one_plugin_and_the_users_settings(empty):
    own = {"model": "opus", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    (empty.config / "settings.json").write_text(json.dumps(own))
    for _ in range(2):
        assert "shadows" not in empty.install()
    plugins = json.loads(empty.run("claude", "plugin", "list", "--json"))
    ours = [(plugin["id"], plugin["enabled"]) for plugin in plugins if "memcore" in plugin["id"]]
    assert ours == [("memcore@memcore", True)]
    assert own.items() <= json.loads((empty.config / "settings.json").read_text()).items()
    assert "no entries yet" in empty.run("claude-memory", "stats")
    empty.ask("hello")
    assert strings(empty.api.chat[0]).count("Keep this project's memory up") == 1


def test_installing_again_puts_a_new_build_to_work_without_a_new_version(empty):
    old = empty.root / "old"
    for name in BINARIES:
        script(old / "release" / name, "echo The old build.")
    empty.install(CARGO_TARGET_DIR=str(old))
    empty.ask("hello")
    assert "The old build." in strings(empty.api.chat[-1])

    assert "shadows" not in empty.install()
    empty.ask("/remember Tabs, not spaces.")
    context = strings(empty.api.chat[-1])
    assert "Keep this project's memory up" in context and "The old build." not in context
    assert "Tabs, not spaces." in empty.run("claude-memory", "show")


def test_installing_into_another_folder_moves_the_plugin_and_the_link(box):
    box.install(XDG_DATA_HOME=str(box.home / "data"))
    assert (box.home / ".local/bin/claude-memory").resolve().is_relative_to(box.home / "data")
    assert str(box.home / "data") in box.run("claude", "plugin", "list")


def test_another_claude_memory_is_reported_and_left_and_does_not_break_the_plugin(empty):
    other = empty.home / ".local/bin/claude-memory"
    other.parent.mkdir(parents=True)
    other.write_text("#!/bin/sh\nexit 1\n")
    other.chmod(0o755)
    assert f"{other} is another program and shadows ours" in empty.install()
    assert other.read_text() == "#!/bin/sh\nexit 1\n"
    empty.ask("/remember Tabs, not spaces.")
    assert "- Tabs, not spaces." in empty.memory()


def test_all_that_is_missing_is_named_at_once(empty):
    (empty.root / "only").mkdir()
    (empty.root / "only/dirname").symlink_to("/usr/bin/dirname")
    output = empty.install(check=False, PATH=str(empty.root / "only"), CARGO_HOME=str(empty.root / "none"))
    for advice in ("rustup.rs", "a C compiler", "npm install -g @anthropic-ai/claude-code"):
        assert advice in output


@pytest.mark.parametrize("has_developer_tools", [False, True])
def test_the_stub_that_macos_has_for_cc_is_no_compiler_and_is_not_run(empty, has_developer_tools):
    script(empty.root / "bin/xcode-select", "" if has_developer_tools else "exit 2")
    script(empty.root / "bin/cc", 'touch "$HOME/cc ran"')
    output = empty.install("--demo", check=has_developer_tools)
    assert ("xcode-select --install" in output) != has_developer_tools and "rustup update" not in output
    assert (empty.home / "cc ran").exists() == has_developer_tools


@pytest.mark.skipif("CARGO_PROFILE_RELEASE_LTO" in os.environ, reason="only the real release profile is small")
def test_the_hooks_are_small():
    hooks = {"session-start": 2, "extract-learnings": 2, "capture-learnings": 2, "recharge-inject": 2, "gc-memory": 2}
    for name, megabytes in {**hooks, "slash-command": 2, "tool-guard": 2, "prompt-recall": 6}.items():
        assert (TARGET / "release" / name).stat().st_size < megabytes * 1_000_000, name
