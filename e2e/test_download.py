"""install.sh in a clone whose remote has releases. There is no cargo on the PATH until a test adds one."""

import hashlib
import io
import os
import shutil
import tarfile
from pathlib import Path

import pytest

from releases import LINUX, PWSH_SETTINGS, RELEASES, add_cargo, clone, copy_sources, publish
from sandbox import BINARIES, REPOSITORY, VERSION, script
from test_routes import assert_it_works

PATH = f"{RELEASES}/v{VERSION}/memcore-{VERSION}-{LINUX}.tar.gz"


@pytest.fixture
def checkout(empty, server):
    return clone(empty, server)


def serve(server, data):
    server.files |= {PATH: data, f"{PATH}.sha256": f"{hashlib.sha256(data).hexdigest()}  name\n".encode()}


def scripted_release(version=VERSION, names=BINARIES):
    """Its binaries leave a mark when they are run."""
    code = f'#!/bin/sh\ntouch "$HOME/release ran"\necho claude-memory {version}\n'.encode()
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name in names:
            member = tarfile.TarInfo(f"memcore-{VERSION}-{LINUX}/bin/{name}")
            member.size, member.mode = len(code), 0o755
            tar.addfile(member, io.BytesIO(code))
    return packed.getvalue()


def hide(box, *programs):
    """Leaves every other program of the system on the PATH."""
    (box.root / "system").mkdir()
    for path in Path("/usr/bin").iterdir():
        if path.name not in programs:
            (box.root / "system" / path.name).symlink_to(path)
    box.env["PATH"] = box.env["PATH"].replace("/usr/bin:/bin", str(box.root / "system"))


def assert_it_says_so_and_builds(box, checkout, reason):
    add_cargo(box)
    output = box.run(checkout / "install.sh", "--demo")
    assert output.index(reason) < output.index("Compiling it") < output.index("We use pnpm"), output
    assert "hunter2" not in output and not list((box.root / "tmp").glob(".memcore*"))


def test_the_release_is_installed_with_its_manual_and_no_cargo(empty, server, checkout, archive):
    publish(server, archive)
    output = empty.run(checkout / "install.sh")
    assert f"Downloaded and verified {server.url}{PATH}" in output
    assert "hunter2" not in output and not server.logins and not list((empty.root / "tmp").glob(".memcore*"))
    assert Path(output.split("off switches are in ")[1].splitlines()[0]).is_file()
    shutil.rmtree(checkout)
    assert_it_works(empty)


def test_with_no_release_it_is_built_and_installed_once_there_is_cargo(empty, checkout):
    output = empty.run(checkout / "install.sh", check=False)
    assert "No release is published for this version" in output and "rustup.rs" in output
    add_cargo(empty)
    assert "No release is published for this version" in empty.run(checkout / "install.sh")
    assert_it_works(empty)


def test_the_demo_takes_the_release_from_a_mirror_with_wget(empty, server, archive):
    hide(empty, "curl")
    publish(server, archive, "/mirror")
    mirror = f"{server.url.replace('//', '//ann:hunter2@')}/mirror/"
    output = empty.run(copy_sources(empty.home / "sources") / "install.sh", "--demo", MEMCORE_RELEASE_MIRROR=mirror)
    assert "We use pnpm" in output and "hunter2" not in output and not list((empty.root / "tmp").iterdir())


@pytest.mark.parametrize("hidden", ["wget", "curl"])
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("no release", "No release is published"),
        ("no server", "There is no network"),
        ("refuse", "refused the download with HTTP status 503"),
        ("stall", "stalled or broke off"),
    ],
)
def test_a_failed_download_is_named(empty, server, checkout, hidden, fault, reason):
    hide(empty, hidden)
    server.fault = fault
    if fault == "no server":
        server.__exit__()
    elif fault != "no release":
        serve(server, scripted_release())
    assert_it_says_so_and_builds(empty, checkout, reason)


@pytest.mark.parametrize("checksum", [b"0" * 64, b"", b"<html>Log in to this network</html>"])
def test_a_release_that_does_not_match_its_checksum_is_never_run(empty, server, checkout, checksum):
    server.files |= {PATH: scripted_release(), f"{PATH}.sha256": checksum}
    assert_it_says_so_and_builds(empty, checkout, "does not match its checksum")
    assert not (empty.home / "release ran").exists()


@pytest.mark.parametrize(
    ("hidden", "reason"), [("sha256sum shasum", "cannot be verified"), ("curl wget", "without curl or wget")]
)
def test_a_missing_tool_is_named_and_nothing_is_run_unverified(empty, server, checkout, hidden, reason):
    hide(empty, *hidden.split())
    server.files |= {PATH: scripted_release(), f"{PATH}.sha256": b""}
    assert_it_says_so_and_builds(empty, checkout, reason)
    assert not (empty.home / "release ran").exists()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (scripted_release(version="0.0.1"), f"is not version {VERSION}"),
        (scripted_release(names=["claude-memory"]), "has no session-start"),
        (b"Not an archive.", "cannot be unpacked"),
    ],
    ids=["version", "incomplete", "archive"],
)
def test_a_verified_release_must_still_be_whole_and_this_version(empty, server, checkout, data, reason):
    serve(server, data)
    assert_it_says_so_and_builds(empty, checkout, reason)


def test_nothing_is_asked_for_where_no_release_could_be_right(empty, server, checkout):
    add_cargo(empty)
    assert "Looking for" not in empty.run(checkout / "install.sh", "--demo", "--build")
    uname = script(empty.root / "bin/uname", "echo FreeBSD amd64")
    assert_it_says_so_and_builds(empty, checkout, "No release is made for this platform, FreeBSD amd64")
    uname.unlink()
    # The remote of a repository further up is not the plugin's.
    assert_it_says_so_and_builds(empty, copy_sources(checkout / "inner"), "has no git remote")
    (checkout / "Cargo.toml").write_text("# Changed.")
    assert_it_says_so_and_builds(empty, checkout, "uncommitted changes")
    assert not server.downloads


def test_both_installers_find_a_remotes_web_address(empty):
    usual = "https://example.com/ann/memcore"
    remotes = {
        "https://example.com/ann/memcore": usual,
        "https://ann:p@ss@example.com/ann/memcore.git/": usual,
        "git@example.com:ann/memcore.git": usual,
        "example.com:/ann/memcore": usual,
        "ssh://git@example.com:2222/ann/memcore.git": usual,
        "git://example.com/ann/memcore.git": usual,
        "http://example.com:8080/a@b/memcore.git": "http://example.com:8080/a@b/memcore",
        "file:///srv/memcore.git": "",
        "/srv/a:b/memcore.git": "",
        "../memcore": "",
    }
    shell = '. "$0/bin/lib/release.sh"; for remote; do echo "=$(echo "$remote" | web_address)"; done'
    assert empty.run("sh", "-c", shell, REPOSITORY, *remotes).split() == [f"={web}" for web in remotes.values()]

    remotes |= {r"C:\src\memcore": "", "C:/src/memcore": ""}
    powershell = """. "$env:REPOSITORY/bin/lib/release.ps1"; function Invoke-Git { $remote }
        foreach ($remote in $env:REMOTES -split ' ') { try { "=$(Get-ReleaseAddress .)" } catch { '=' } }"""
    variables = {**PWSH_SETTINGS, "REPOSITORY": str(REPOSITORY), "REMOTES": " ".join(remotes)}
    found = empty.run(os.environ["PWSH"], "-NoProfile", "-Command", powershell, **variables)
    assert found.replace("/releases/download", "").split() == [f"={web}" for web in remotes.values()]
