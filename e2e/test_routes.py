"""The ways to install other than a script in a checkout. Every path has a space in it, and the PATH has no cargo."""

import os
import re
import shutil

import pytest

from mock_api import strings
from releases import add_cargo, clone, commit, copy_sources, host_repository, publish, shell_copy_binaries
from sandbox import (
    BINARIES,
    LONG_DEADLINE,
    TARGET,
    TOOLCHAIN,
    VERSION,
    Terminal,
    script,
    shell_wait_for_removal,
    wait_until,
)
from test_remembering import ENTRY, RULE, learns_the_rule

INSTRUCTION = "Keep this project's memory up"


def add_and_install(box, source):
    box.run("claude", "plugin", "marketplace", "add", source)
    box.run("claude", "plugin", "install", "memcore@memcore")


def assert_it_works(box, *flags):
    box.ask("/remember Tabs, not spaces.", *flags)
    assert "- Tabs, not spaces." in box.memory()
    report = box.bash("claude-memory doctor", *flags)
    assert "ran 13 hooks" in report and "problem" not in report, report
    assert INSTRUCTION in strings(box.api.chat[-1])


def assert_no_hook_errors(box):
    records = [line for path in box.config.glob("projects/*/*.jsonl") for line in path.read_text().splitlines()]
    errors = [record for record in records if "hook_non_blocking_error" in record]
    assert not errors, errors[0]


def data_of(box):
    return box.config / "plugins/data/memcore-memcore"


def wait_for_job(box, version=VERSION):
    """Returns its folder, in which it has left `bin` or `failed`."""
    build = data_of(box) / "builds" / version

    def has_ended():
        return ((build / "bin").exists() or (build / "failed").exists()) and not (build / "lock").is_symlink()

    wait_until("the background job ends", has_ended, (build / "build.log").read_text, LONG_DEADLINE)
    return build


def links_in(plugin):
    return [name for name in BINARIES if (plugin / "bin" / name).is_symlink()]


def memory_setup(box):
    box.ask("/memory-setup")
    return strings(box.api.chat[-1]).split("memcore result:")[-1]


@pytest.fixture
def bundle(empty, archive):
    assert "OK" in empty.run("sha256sum", "-c", f"{archive.name}.sha256", cwd=archive.parent)
    downloads = empty.home / "my downloads"
    downloads.mkdir()
    empty.run("tar", "-xzf", archive, cwd=downloads)
    return next(downloads.iterdir())


def test_a_bundle_has_the_manual_and_installs_through_the_client(empty, bundle):
    for page in [bundle / "README.md", *bundle.glob("docs/*.md")]:
        linked = re.findall(r"\]\(([\w/-]+\.(?:md|png))", page.read_text())
        assert all((page.parent / name).is_file() for name in linked), page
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


def test_the_quarantine_of_macos_is_lifted_from_a_bundle_that_is_whole(empty, bundle):
    # In this stand-in, a file is quarantined while it cannot be run.
    xattr = 'case $1 in -p) [ ! -x "$3" ] ;; -d) [ -z "$READ_ONLY" ] && chmod +x "$3" ;; esac'
    script(empty.root / "bin/xattr", xattr)
    for name in BINARIES:
        (bundle / "bin" / name).chmod(0o644)
    assert "macOS has quarantined" in empty.run(bundle / "install.sh", "--demo", check=False, READ_ONLY="1")
    (bundle / "LICENSE").rename(bundle / "moved")
    assert "do not match" in empty.run(bundle / "install.sh", "--demo", check=False)
    assert not os.access(bundle / "bin/claude-memory", os.X_OK)
    (bundle / "moved").rename(bundle / "LICENSE")
    output = empty.run(bundle / "install.sh", "--demo")
    assert "Lifted the quarantine" in output and "We use pnpm" in output


def test_a_git_url_gets_the_release_and_then_runs_it_with_no_shell(empty, server, archive):
    box = empty
    publish(server, archive)
    add_and_install(box, host_repository(box, server))
    # The very first command waits for the download.
    assert_it_works(box)
    build, copy = wait_for_job(box), box.config / "plugins/cache/memcore/memcore" / VERSION
    assert not links_in(copy) and links_in(box.config / "plugins/marketplaces/memcore") == BINARIES
    assert "hunter2" not in (build / "build.log").read_text() and not server.logins

    # A fresh copy of the same version needs no download.
    server.files.clear()
    shutil.rmtree(copy)
    box.run("claude", "plugin", "install", "memcore@memcore")
    assert links_in(copy) == BINARIES
    box.ask("hello")
    assert INSTRUCTION in strings(box.api.chat[-1]) and not links_in(copy)

    # The client deletes our data here.
    publish(server, archive)
    box.run("claude", "plugin", "uninstall", "memcore@memcore")
    box.run("claude", "plugin", "install", "memcore@memcore")
    memory_setup(box)
    box.bash("claude-memory setup --link")
    assert (box.home / ".local/bin/claude-memory").readlink() == data_of(box) / "plugin/bin/claude-memory"
    assert_no_hook_errors(box)


def test_what_setup_adds_follows_an_update_and_goes_with_uninstall(empty, server, archive):
    box = empty
    publish(server, archive)
    add_and_install(box, host_repository(box, server))
    box.ask("hello")
    build = wait_for_job(box)
    (box.home / ".codex").mkdir()
    box.bash("claude-memory setup --link --agent codex")
    assert VERSION in box.run("claude-memory", "--version")
    codex_hooks = (box.home / ".codex/hooks.json").read_text()
    assert f"{data_of(box)}/plugin/bin/session-start" in codex_hooks and "plugins/cache" not in codex_hooks
    assert "another copy" not in box.run("claude-memory", "doctor")
    old_link = box.home / "bin/claude-memory"
    old_link.parent.mkdir()
    old_link.symlink_to(script(box.home / "cc-simple-memory/claude-memory", ""))
    box.run("claude-memory", "migrate", "--yes")
    assert old_link.readlink() == data_of(box) / "plugin/bin/claude-memory"

    source = server.folder / "memcore.git"
    manifest = source / ".claude-plugin/plugin.json"
    manifest.write_text(manifest.read_text().replace(VERSION, "99.0.0"))
    commit(box, source)
    box.run("claude", "plugin", "marketplace", "update", "memcore")
    box.run("claude", "plugin", "update", "memcore@memcore")
    script(box.root / "bin/cargo", "exit 101")
    box.ask("hello")
    assert INSTRUCTION not in strings(box.api.chat[-1])
    wait_for_job(box, "99.0.0")
    output = box.run("claude-memory", "--version", check=False)
    assert "v99.0.0" in output and "its build failed" in output
    assert_no_hook_errors(box)

    box.run(build / "bin/claude-memory", "uninstall")
    assert not list(box.config.glob("plugins/data/*memcore*")) and not list(box.home.glob(".local/bin/*"))


def make_the_build_tiny(box, source, gate):
    """Leaves the real cargo three steps. The second waits at the gate, and then copies the real binaries."""
    (source / "Cargo.toml").write_text('[package]\nname = "tiny"\nedition = "2024"\n[lib]\npath = "lib.rs"\n')
    (source / "lib.rs").touch()
    script(source / "build.sh", f"{shell_wait_for_removal(gate)}\n" + shell_copy_binaries('"$OUT_DIR/../../.."'))
    run = 'std::process::Command::new("./build.sh").status().unwrap()'
    (source / "build.rs").write_text(f"fn main() {{ assert!({run}.success()) }}")
    (source / "Cargo.lock").unlink()
    box.env |= {**TOOLCHAIN, "PATH": f"{box.env['PATH']}:{os.path.dirname(shutil.which('cargo'))}"}
    box.run("cargo", "generate-lockfile", "--offline", cwd=source)
    commit(box, source)


def test_with_no_release_it_builds_says_how_far_it_is_and_catches_up(empty, server):
    box, url = empty, host_repository(empty, server)
    # A failed test removes the gate with its folder.
    gate = script(box.root / "gate", "")
    make_the_build_tiny(box, server.folder / "memcore.git", gate)
    add_and_install(box, url)
    learns_the_rule(box)
    log = data_of(box) / "builds" / VERSION / "build.log"
    with Terminal(box) as terminal:
        terminal.wait("is getting ready")
        wait_until("cargo is at the gate", lambda: log.exists() and "1/3" in log.read_text(), log.read_text)
        terminal.submit(RULE)
        terminal.wait("Noted.")
        terminal.wait_for_stop_hooks()
        for words in ("No release is published", "is being built"):
            assert terminal.screen().count(words) == 1
        calls = len(box.api.chat)
        terminal.submit("/remember Tabs, not spaces.")
        terminal.wait("nothing was saved")
        assert len(box.api.chat) == calls and box.memory() == ""
    box.run("claude", "-p", f"Off the record: {RULE}", CLAUDE_SKIP_SESSION_LEARNINGS="1")
    for report in (memory_setup(box), box.bash("claude-memory setup")):
        assert "No release is published" in report and "It has done 1 of 3 steps." in report

    gate.unlink()
    build = wait_for_job(box)
    wait_until("the entry is learnt", lambda: ENTRY in box.memory(), lambda: log.read_text() + box.log())
    assert "Off the record" not in strings(box.api.nested) and not (build / "target").exists()
    assert not links_in(box.config / "plugins/cache/memcore/memcore" / VERSION)
    assert_it_works(box)
    assert_no_hook_errors(box)


def test_with_no_cargo_each_failure_is_said_and_the_download_is_tried_again(empty, server, archive):
    box = empty
    add_and_install(box, host_repository(box, server))
    path, server.fault = publish(server, archive), "hang up"
    with Terminal(box) as terminal:
        terminal.wait("is getting ready")
        build = wait_for_job(box)
        terminal.submit("hello")
        terminal.wait("OK.")
        terminal.wait_for_stop_hooks()
        assert [terminal.screen().count(words) for words in ("There is no network", "rustup.rs")] == [1, 1]
    assert len(server.downloads) == 1

    server.fault, server.files[f"{path}.sha256"] = "", b"0" * 64
    report = memory_setup(box)
    assert "does not match its checksum" in report and "rustup.rs" in report and "hunter2" not in report
    assert os.path.isfile(report.split("ways to install are in ")[1].splitlines()[0])
    assert not list(wait_for_job(box).rglob("claude-memory"))

    publish(server, archive)
    os.utime(build / "failed", (0, 0))
    box.ask("hello")
    assert (wait_for_job(box) / "bin").exists()
    assert_it_works(box)
    assert_no_hook_errors(box)


@pytest.mark.parametrize("reason", ["does not match its checksum", "There is no network"])
def test_after_a_failed_download_it_builds(empty, server, archive, reason):
    add_and_install(empty, host_repository(empty, server))
    server.files[publish(server, archive)] += b"Changed."
    if "network" in reason:
        server.__exit__()
    add_cargo(empty)
    empty.ask("hello")
    log = (wait_for_job(empty) / "build.log").read_text()
    assert log.index(reason) < log.index("Compiling it")
    assert_it_works(empty)


def test_a_marketplace_that_is_a_checkout_gets_the_release_and_stays_as_it_is(empty, server, archive):
    publish(server, archive)
    checkout = clone(empty, server)
    add_and_install(empty, checkout)
    assert_it_works(empty)
    assert (wait_for_job(empty) / "bin").exists()
    assert empty.run("git", "status", "--porcelain", "--ignored", cwd=checkout) == ""


def test_plugin_dir_works_in_a_built_checkout(empty):
    checkout = copy_sources(empty.home / "my checkout")
    (checkout / "target/release").mkdir(parents=True)
    for name in BINARIES:
        shutil.copy(TARGET / "release" / name, checkout / "target/release")
    assert_it_works(empty, "--plugin-dir", str(checkout))
    assert not list(empty.config.glob("plugins/data/*/builds"))
