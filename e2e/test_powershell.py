"""install.ps1 under PowerShell 7 on Linux, with this machine's binaries named .exe and the Linux client."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from mock_api import strings, tool
from releases import PWSH_SETTINGS, add_cargo, clone, publish
from sandbox import BINARIES, SHORT_DEADLINE, script
from test_routes import INSTRUCTION


@pytest.fixture
def plugin(empty):
    empty.env |= {**PWSH_SETTINGS, "LOCALAPPDATA": str(empty.home / "App [Data]")}
    return empty.home / "App [Data]/memcore/plugin"


@pytest.fixture
def bundle(empty, windows_archive):
    shutil.unpack_archive(windows_archive, empty.home / "my [downloads]")
    folder = next((empty.home / "my [downloads]").iterdir())
    for program in folder.glob("bin/*.exe"):
        program.chmod(0o755)
    return folder


def install(box, folder, *arguments, check=True):
    return box.run(os.environ["PWSH"], "-NoProfile", "-File", folder / "install.ps1", *arguments, check=check)


def use_stand_in_client(box, code=""):
    script(box.root / "bin/claude", code)


def assert_it_is_a_plugin_for_windows(box, folder):
    assert {path.name for path in folder.glob("bin/*.exe")} == {f"{name}.exe" for name in BINARIES}
    events = json.loads((folder / "hooks/hooks.json").read_text())["hooks"].values()
    commands = [hook["command"] for groups in events for group in groups for hook in group["hooks"]]
    assert commands and all(Path(name.replace("${CLAUDE_PLUGIN_ROOT}", str(folder))).is_file() for name in commands)
    pages = [page.read_text() for part in ("commands", "skills") for page in (folder / part).rglob("*.md")]
    # PowerShell has no here-documents, and does not run a quoted path.
    assert pages and not any("PLUGIN_ROOT" in page or "<<" in page for page in pages)
    assert "PowerShell(claude-memory search *)" in (folder / "commands/recall.md").read_text()
    for manifest in ("plugin.json", "marketplace.json"):
        assert "passed" in box.run("claude", "plugin", "validate", "--strict", folder / ".claude-plugin" / manifest)


def test_the_release_is_installed_and_the_client_runs_its_hooks(empty, server, plugin, windows_archive):
    path = publish(server, windows_archive)
    output = install(empty, clone(empty, server))
    assert f"Downloaded and verified {server.url}{path}" in output and "hunter2" not in output and not server.logins
    assert f"add {plugin}/bin to your PATH" in output and list(plugin.parent.iterdir()) == [plugin]
    assert Path(output.split("off switches are in ")[1].splitlines()[0]).is_file()
    assert_it_is_a_plugin_for_windows(empty, plugin)

    # On Windows this name finds the .exe.
    (plugin / "bin/claude-memory").symlink_to("claude-memory.exe")
    empty.api.replies = [tool("Skill", {"skill": "memcore:memory-system"})]
    empty.ask("What do you remember?", "--allowedTools", "Skill")
    assert INSTRUCTION in strings(empty.api.chat[0]) and "Spend today" in strings(empty.api.chat[-1])


def test_a_bundle_is_a_plugin_and_its_installer_checks_it(empty, plugin, bundle):
    assert_it_is_a_plugin_for_windows(empty, bundle)
    use_stand_in_client(empty, "echo No such option >&2; exit 1")
    assert "No such option" in install(empty, bundle, check=False)
    (bundle / "bin/session-start.exe").write_text("cut short")
    assert "do not match its SHA256SUMS" in install(empty, bundle, check=False)
    (empty.root / "bin/claude").unlink()
    assert "install Claude Code first" in install(empty, bundle, check=False)


def test_an_update_replaces_a_program_that_is_running_and_drops_old_files(empty, plugin, bundle):
    use_stand_in_client(empty)
    # Linux too refuses to overwrite a program that runs.
    (plugin / "bin").mkdir(parents=True)
    program = shutil.copy("/bin/cat", plugin / "bin/claude-memory.exe")
    script(plugin / "commands/dropped.md", "")
    with subprocess.Popen(["cat"], executable=program, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        install(empty, bundle)
        assert running.communicate(b"Still here.", SHORT_DEADLINE)[0] == b"Still here."
    files = [path.relative_to(plugin) for path in plugin.rglob("*") if path.is_file()]
    assert Path("bin/claude-memory.exe") in files
    assert all((plugin / name).read_bytes() == (bundle / name).read_bytes() for name in files)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("no release", "No release is published"),
        ("hang up", "There is no network"),
        ("refuse", "HTTP status 503"),
        ("checksum", "does not match its checksum"),
        ("changes", "uncommitted changes"),
    ],
)
def test_with_no_good_release_it_says_why_and_builds(empty, server, plugin, windows_archive, fault, reason):
    use_stand_in_client(empty)
    checkout, server.fault = clone(empty, server), fault
    if fault != "no release":
        path = publish(server, windows_archive)
    if fault == "checksum":
        server.files[f"{path}.sha256"] = b"0" * 64
    if fault == "changes":
        (checkout / "Cargo.toml").write_text("# Changed.")
    add_cargo(empty, ".exe")
    output = install(empty, checkout)
    assert output.index(reason) < output.index("Compiling it") and "hunter2" not in output, output
    assert (plugin / "bin/session-start.exe").is_file() and list(plugin.parent.iterdir()) == [plugin]


def test_build_asks_for_no_release_and_names_what_it_lacks(empty, server, plugin):
    checkout = clone(empty, server)
    assert "rustup.rs" in install(empty, checkout, "-Build", check=False)
    script(empty.root / "bin/cargo", "exit 101")
    assert "the build failed" in install(empty, checkout, "-Build", check=False)
    assert not server.downloads and not plugin.exists()
