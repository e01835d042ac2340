"""The ways to install other than install.sh from a checkout. Every path has a space in it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from git_server import serving
from mock_api import strings
from sandbox import (
    LONG_DEADLINE,
    REPOSITORY,
    SHORT_DEADLINE,
    TARGET,
    TOOLCHAIN,
    Terminal,
    shell_wait_for_removal,
    wait_until,
)
from test_remembering import ENTRY, RULE, learns_the_rule

INSTRUCTION = "Keep this project's memory up"
VERSION = json.loads((REPOSITORY / ".claude-plugin/plugin.json").read_text())["version"]
# A real build, but a quick one: unoptimised, and with the dependencies of the last.
QUICK_BUILD = {
    **TOOLCHAIN,
    "CARGO_BUILD_BUILD_DIR": str(TARGET / "e2e/build"),
    "CARGO_PROFILE_RELEASE_LTO": "off",
    "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
    "CARGO_PROFILE_RELEASE_CODEGEN_UNITS": "16",
}


def copy_sources(folder):
    listed = subprocess.check_output(
        ["git", "ls-files", "-coz", "--exclude-standard"], cwd=REPOSITORY, text=True, timeout=SHORT_DEADLINE
    )
    for name in filter(lambda name: name and os.path.lexists(REPOSITORY / name), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, folder / name, follow_symlinks=False)
    return folder


def commit(box, folder):
    box.run("git", "add", "-A", cwd=folder)
    box.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "Release", cwd=folder)


def add_and_install(box, source):
    box.run("claude", "plugin", "marketplace", "add", source)
    box.run("claude", "plugin", "install", "memcore@memcore")


def assert_it_works(box, *flags):
    box.ask("/remember Tabs, not spaces.", *flags)
    assert "- Tabs, not spaces." in box.memory() and INSTRUCTION in strings(box.api.chat[-1])
    report = box.bash("claude-memory doctor", *flags)
    assert "ran 13 hooks" in report and "problem" not in report, report


def assert_no_hook_errors(box):
    records = [line for path in box.config.glob("projects/*/*.jsonl") for line in path.read_text().splitlines()]
    errors = [record for record in records if "hook_non_blocking_error" in record]
    assert not errors, errors[0]


@pytest.fixture
def bundle(empty):
    made = empty.run(REPOSITORY / ".ci/bundle", **TOOLCHAIN, CARGO_TARGET_DIR=str(TARGET))
    archive = Path(made.strip())
    assert "OK" in empty.run("sha256sum", "-c", f"{archive.name}.sha256", cwd=archive.parent)
    downloads = empty.home / "my downloads"
    downloads.mkdir()
    empty.run("tar", "-xzf", archive, cwd=downloads)
    (empty.root / "bin/cargo").unlink()
    return next(downloads.iterdir())


def test_a_bundle_installs_through_the_client_with_no_rust(empty, bundle):
    add_and_install(empty, bundle)
    assert_it_works(empty)
    assert not list(empty.config.glob("plugins/data/*/builds"))
    empty.run(bundle / "bin/claude-memory", "uninstall")
    assert (bundle / "bin/claude-memory").exists()


def test_a_bundles_installer_checks_it_and_needs_it_no_longer(empty, bundle):
    assert "We use pnpm" in empty.run(bundle / "install.sh", "--demo")
    empty.run(bundle / "install.sh")
    (bundle / "bin/session-start").write_text("cut short")
    assert "do not match its SHA256SUMS" in empty.run(bundle / "install.sh", check=False)
    shutil.rmtree(bundle)
    assert_it_works(empty)


def test_a_git_url_builds_in_the_background_catches_up_and_updates(empty):
    box, source = empty, copy_sources(empty.root / "served/memcore.git")
    box.run("git", "init", "-q", cwd=source)
    commit(box, source)
    # The real cargo, once the gate is gone. A failed test removes the gate with its folder.
    gate, cargo = box.root / "gate", box.root / "bin/cargo"
    gate.touch()
    cargo.unlink()
    cargo.write_text(f'#!/bin/sh\n{shell_wait_for_removal(gate)}\nexec "{shutil.which("cargo")}" "$@"\n')
    cargo.chmod(0o755)
    box.env.update(QUICK_BUILD)
    build = box.config / "plugins/data/memcore-memcore/builds" / VERSION

    with serving(source.parent) as url:
        add_and_install(box, f"{url}/memcore.git")
        learns_the_rule(box)
        with Terminal(box) as terminal:
            terminal.wait("is being built in the background")
            terminal.submit(RULE)
            terminal.wait("Noted.")
            terminal.wait_for_stop_hooks()
            assert terminal.screen().count("is being built") == 1
        box.run("claude", "-p", f"Off the record: {RULE}", CLAUDE_SKIP_SESSION_LEARNINGS="1")
        assert "is being built" in box.bash("claude-memory stats")
        gate.unlink()
        wait_until("the build ends", lambda: not (build / "lock").is_symlink(), seconds=LONG_DEADLINE)
        wait_until(
            "the entry is learnt", lambda: ENTRY in box.memory(), lambda: (build / "build.log").read_text() + box.log()
        )
        assert "Off the record" not in strings(box.api.nested) and not (build / "target").exists()
        assert_it_works(box)
        box.bash("claude-memory setup --link")
        assert VERSION in box.run("claude-memory", "--version")

        manifest = source / ".claude-plugin/plugin.json"
        manifest.write_text(manifest.read_text().replace(VERSION, "99.0.0"))
        commit(box, source)
        box.run("claude", "plugin", "marketplace", "update", "memcore")
        box.run("claude", "plugin", "update", "memcore@memcore")
    cargo.write_text("#!/bin/sh\nexit 101\n")
    box.ask("hello")
    assert INSTRUCTION not in strings(box.api.chat[-1])
    wait_until("the build fails", (build.parent / "99.0.0/failed").exists)
    assert "its build failed" in box.run("claude-memory", "--version", check=False)
    assert_no_hook_errors(box)

    box.run(build / "bin/claude-memory", "uninstall")
    assert not list(box.config.glob("plugins/data/*memcore*")) and not list(box.home.glob(".local/bin/*"))


def test_remember_during_the_first_build_is_refused_before_claude_sees_it(empty):
    gate, cargo = empty.root / "gate", empty.root / "bin/cargo"
    gate.touch()
    cargo.unlink()
    cargo.write_text(f"#!/bin/sh\n{shell_wait_for_removal(gate)}\nexit 101\n")
    cargo.chmod(0o755)
    add_and_install(empty, copy_sources(empty.home / "my checkout"))
    try:
        with Terminal(empty) as terminal:
            terminal.submit("/remember Tabs, not spaces.")
            terminal.wait("nothing was saved")
    finally:
        gate.unlink()
        wait_until("the build fails", lambda: list(empty.config.glob("plugins/data/*/builds/*/failed")))
    assert not empty.api.chat and empty.memory() == ""


def test_a_checkout_with_no_cargo_says_so_once(empty):
    (empty.root / "bin/cargo").unlink()
    add_and_install(empty, copy_sources(empty.home / "my checkout"))
    with Terminal(empty) as terminal:
        terminal.wait("rustup.rs")
        terminal.submit("hello")
        terminal.wait("OK.")
        terminal.wait_for_stop_hooks()
        assert terminal.screen().count("rustup.rs") == 1
    empty.ask("/memory-setup")
    assert "rustup.rs" in strings(empty.api.chat[-1])
    assert_no_hook_errors(empty)


def test_plugin_dir_works_in_a_built_checkout(empty):
    checkout = copy_sources(empty.home / "my checkout")
    (checkout / "target/release").mkdir(parents=True)
    for link in filter(Path.is_symlink, checkout.glob("bin/*")):
        shutil.copy(TARGET / "release" / link.name, checkout / "target/release")
    assert_it_works(empty, "--plugin-dir", str(checkout))
    assert not list(empty.config.glob("plugins/data/*/builds"))
