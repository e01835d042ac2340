"""memcore and the real client choose the same memory folder."""

import json
import os
import re
import shlex

from mock_api import strings, text

KEY = "autoMemoryDirectory"


def save(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(settings if isinstance(settings, str) else json.dumps(settings))


def agreed_folder(box, *flags, before=(), cwd=None, **env):
    """The folder that the client announces, after checking that the brief names the same one."""
    box.run(*before, "claude", "-p", "Hello.", *flags, cwd=cwd, **env)
    request = strings(box.api.chat[-1])
    (clients,) = set(re.findall(r"file-based memory at `([^`]*)/`", request))
    (ours,) = set(re.findall(r"memory up as you work: (.*)/MEMORY\.md", request))
    assert ours == clients
    return os.path.relpath(ours, box.home)


def after_mounting(mount):
    """The start of a command line that runs in a private mount namespace, so that the machine is untouched."""
    return ["unshare", "-rm", "sh", "-c", mount + ' && exec "$@"', "sh"]


def under_policy(box, files):
    for name, settings in files.items():
        save(box.root / "etc/claude-code" / name, settings)
    return after_mounting(f"mount -t overlay overlay -o ro,lowerdir={shlex.quote(str(box.root / 'etc'))}:/etc /etc")


def test_flags_choose_the_folder(box):
    save(box.project / ".claude/settings.local.json", {KEY: "~/local"})
    save(box.project / "flag.json", {KEY: "~/a/../file"})
    assert agreed_folder(box) == "local"
    assert agreed_folder(box, "--settings", json.dumps({KEY: "~/inline"})) == "inline"
    assert agreed_folder(box, "--settings=flag.json") == "file"
    assert "the last session here used ~/file" in box.run("claude-memory", "doctor", "--share")
    assert agreed_folder(box, "--setting-sources", "user").startswith(".claude/projects/")


def test_a_trusted_repository_chooses_the_folder_but_not_the_home(box):
    state = box.home / ".claude.json"
    trusted = {"projects": {str(box.project): {"hasTrustDialogAccepted": True}}}
    save(state, json.loads(state.read_text()) | trusted)
    save(box.project / ".claude/settings.json", {KEY: "~/vault"})
    assert agreed_folder(box) == "vault"
    save(box.project / ".claude/settings.json", {KEY: "~/"})
    assert agreed_folder(box).startswith(".claude/projects/")


def test_a_file_that_the_client_rejects_sets_nothing(box):
    local = box.project / ".claude/settings.local.json"
    for mistake in (
        {"cleanupPeriodDays": 0},
        {"model": None},
        {"permissions": {"allow": "Bash"}},
        {"statusLine": {"command": "date"}},
        {"hooks": {"PreToolUse": [{"type": "command", "command": "true"}]}},
    ):
        save(local, {KEY: "~/local", **mistake})
        assert agreed_folder(box).startswith(".claude/projects/"), mistake
    save(local, {KEY: "~/local", "unknown": 1, "hooks": {"Stop": "x"}, "permissions": {"allow": ["bad("]}})
    assert agreed_folder(box) == "local"


def test_a_moved_worktree_is_a_project_of_its_own(box):
    box.run("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "Start")
    box.run("git", "worktree", "add", box.home / "tree")
    assert agreed_folder(box, cwd=box.home / "tree").endswith("-my-shop/memory")
    (box.home / "tree").rename(box.home / "moved")
    assert agreed_folder(box, cwd=box.home / "moved").endswith("-moved/memory")


def test_variables_choose_the_folder(box):
    for name, folder in (("my.app", "-my-shop/memory"), ("my_app", "projects/my_app/memory")):
        variables = {"CLAUDE_CONFIG_DIR": str(box.config), "CLAUDE_CODE_PROJECT_DIR_NAME": name}
        assert agreed_folder(box, **variables).endswith(folder)
    assert agreed_folder(box, CLAUDE_CODE_REMOTE_MEMORY_DIR=str(box.home / "remote")).startswith("remote/projects/")
    assert agreed_folder(box, CLAUDE_COWORK_MEMORY_PATH_OVERRIDE=str(box.home / "host")) == "host"


def test_managed_settings_win(box):
    policy = under_policy(box, {"managed-settings.json": {KEY: "~/managed", "model": 5}})
    assert agreed_folder(box, "--settings", json.dumps({KEY: "~/inline"}), before=policy) == "managed"
    policy = under_policy(box, {f"managed-settings.d/{name}.json": {KEY: f"~/{name}"} for name in ("10", "20")})
    assert agreed_folder(box, before=policy) == "20"


def test_a_managed_cleanup_period_limits_history(box):
    box.api.replies = [text("The quokka export hangs on lock seven.")]
    box.ask("Look into it.")
    box.run("claude-memory", "flush")
    box.run("claude-memory", "worker", "--wait")
    policy = under_policy(box, {"managed-settings.json": {"cleanupPeriodDays": 7}})
    for before, is_kept in (([], True), (policy, False)):
        box.run(*before, "claude-memory", "index", MEMCORE_TEST_CLOCK_SHIFT=str(10 * 86400))
        assert ("lock seven" in box.run("claude-memory", "search", "quokka")) == is_kept


def test_doctor_warns_of_a_network_file_system(box):
    assert "network file system" not in box.run("claude-memory", "doctor")
    home = str(box.home).replace(" ", r"\040")
    for kind in ("nfs4", "fuse.sshfs"):
        # No server can be had here, so the kernel's list of mounts is replaced for this one process.
        save(box.root / "mounts", f"1 0 8:1 / / rw - ext4 /dev/sda rw\n2 1 0:9 / {home} rw - {kind} files:/home rw\n")
        mount = after_mounting(f"mount --bind {shlex.quote(str(box.root / 'mounts'))} /proc/$$/mountinfo")
        assert f"is on a network file system ({kind})" in box.run(*mount, "claude-memory", "doctor")
