"""Makes what a maintainer publishes: a repository and bundles. Nothing is compiled again for them."""

import os
import platform
import shlex
import shutil
import subprocess
from pathlib import Path

from git_server import GitServer
from sandbox import BINARIES, LONG_DEADLINE, REPOSITORY, SHORT_DEADLINE, TARGET, VERSION, Sandbox, script

LINUX = f"{platform.machine()}-unknown-linux-musl"
WINDOWS = "x86_64-pc-windows-msvc"
RELEASES = "/memcore/releases/download"
# Without this, PowerShell needs ICU's libraries on Linux.
PWSH_SETTINGS = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"}


def shell_copy_binaries(folder: str, suffix: str = "") -> str:
    """Returns shell code that puts the binaries that e2e/run has built into a folder, which is shell code too."""
    copies = (f"cp {shlex.quote(str(TARGET / 'release' / name))} {folder}/{name}{suffix}" for name in BINARIES)
    return " && ".join([f"mkdir -p {folder}", *copies])


def add_cargo(box: Sandbox, suffix: str = "") -> None:
    """Puts a stand-in for cargo on the PATH, whose last argument is the target folder."""
    copy = shell_copy_binaries('"$target/release"', suffix)
    script(box.root / "bin/cargo", f'for target; do :; done\necho "Compiling it" >&2\n{copy}')


def make_bundle(target: str, folder: Path) -> Path:
    """Runs .ci/bundle. For Windows too the binaries are this machine's, so that the installer can run them here."""
    copy = shell_copy_binaries(f'"$CARGO_TARGET_DIR/{target}/release"', ".exe" if target == WINDOWS else "")
    script(folder / "bin/cargo", copy)
    path = f"{folder}/bin:/usr/bin:/bin:{Path(os.environ['PWSH']).parent}"
    env = {"HOME": str(folder), "PATH": path, "CARGO_TARGET_DIR": str(folder), **PWSH_SETTINGS}
    made = subprocess.check_output([REPOSITORY / ".ci/bundle", target], env=env, text=True, timeout=LONG_DEADLINE)
    return Path(made.strip())


def publish(server: GitServer, archive: Path, releases: str = RELEASES, version: str = VERSION) -> str:
    """Returns the archive's path on the server."""
    path = f"{releases}/v{version}/{archive.name.replace(VERSION, version)}"
    for suffix in ("", ".sha256"):
        server.files[path + suffix] = Path(f"{archive}{suffix}").read_bytes()
    return path


def copy_sources(folder: Path) -> Path:
    """Copies the repository without the Rust code."""
    command = ["git", "ls-files", "-coz", "--exclude-standard", ":!crates", ":!fuzz", ":!e2e"]
    listed = subprocess.check_output(command, cwd=REPOSITORY, text=True, timeout=SHORT_DEADLINE)
    for name in filter(lambda name: name and os.path.lexists(REPOSITORY / name), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, folder / name, follow_symlinks=False)
    return folder


def commit(box: Sandbox, folder: Path) -> Path:
    box.run("git", "init", "-q", cwd=folder)
    box.run("git", "add", "-A", cwd=folder)
    box.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "Release", cwd=folder)
    return folder


def host_repository(box: Sandbox, server: GitServer) -> str:
    """Returns its git URL, which has a password that nothing may show."""
    commit(box, copy_sources(server.folder / "memcore.git"))
    return f"{server.url.replace('//', '//ann:hunter2@')}/memcore.git"


def clone(box: Sandbox, server: GitServer) -> Path:
    box.run("git", "clone", "-q", host_repository(box, server), box.home / "my checkout")
    return box.home / "my checkout"
