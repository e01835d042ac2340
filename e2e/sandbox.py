"""A scratch home in which the real client runs, with an environment built from nothing."""

import json
import os
import shlex
import socket
import subprocess
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from mock_api import MockApi, strings, tool

REPOSITORY = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target"))
VERSION = json.loads((REPOSITORY / ".claude-plugin/plugin.json").read_text())["version"]
BINARIES = [path.name for path in REPOSITORY.glob("bin/*") if path.is_symlink()]
# The Rust toolchain is the only thing taken from the real home, by the tests that run the real cargo.
TOOLCHAIN = {
    "CARGO_HOME": os.environ.get("CARGO_HOME", str(Path.home() / ".cargo")),
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
}
FAKE_KEY = "sk-ant-made-up-key-for-the-mock-0000000000"
# The deadlines only keep a broken test from hanging. The long one allows for a busy machine.
SHORT_DEADLINE, LONG_DEADLINE = 60, 300


def wait_until(
    what: str, condition: Callable[[], object], details: Callable[[], str] = str, seconds: int = SHORT_DEADLINE
) -> None:
    """Waits until the condition holds, or fails. `what` completes the words "waiting until"."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}\n{details()}")
        time.sleep(0.1)


def shell_wait_for_removal(path: Path) -> str:
    """Returns shell code that waits until a file is gone, or exits with an error."""
    return (
        f"tries=0; while [ -e {shlex.quote(str(path))} ]; do\n"
        f"[ $((tries += 1)) -lt {LONG_DEADLINE * 10} ] || {{ echo gave up waiting for {path.name} >&2; exit 1; }}\n"
        "sleep 0.1; done"
    )


def script(path: Path, code: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{code}\n")
    path.chmod(0o755)
    return path


def stop(process: subprocess.Popen[bytes], signal_number: int) -> None:
    """Sends the signal and waits for the process to exit. At the deadline, kills it and fails."""
    process.send_signal(signal_number)
    try:
        process.wait(SHORT_DEADLINE)
    finally:
        process.kill()


def zone_with_noon_now() -> str:
    """Names a time zone in which it is between noon and one now, so that no test meets midnight."""
    # These names count the hours westward. The client and Chromium know zones only by name.
    zone = f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"
    return ZoneInfo(zone).key  # This fails without tzdata, where programs would silently use UTC.


class Sandbox:
    def __init__(self, root: Path) -> None:
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            raise RuntimeError("the network is reachable: run these tests with e2e/run")
        self.root, self.api = root.resolve(), MockApi()
        self.home = self.root / "a home"
        self.project, self.config = self.home / "my_shop", self.home / ".claude"
        for folder in (self.project, self.config, self.root / "tmp", self.root / "bin"):
            folder.mkdir(parents=True)
        # First on the PATH, so that the installer and nested calls find this client and no other.
        (self.root / "bin/claude").symlink_to(Path(os.environ["CLAUDE_CLIENT"]).resolve(strict=True))
        temporary = str(self.root / "tmp")
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.root}/bin:{self.home}/.local/bin:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TZ": zone_with_noon_now(),
            "TERM": "xterm-256color",
            "TMPDIR": temporary,
            "CLAUDE_CODE_TMPDIR": temporary,
            "XDG_RUNTIME_DIR": temporary,
            "ANTHROPIC_API_KEY": FAKE_KEY,
            "ANTHROPIC_BASE_URL": self.api.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def run(self, *command: str | Path, cwd: Path | None = None, check: bool = True, **env: str) -> str:
        """Returns standard output and standard error together."""
        done = subprocess.run(
            command,
            cwd=cwd or self.project,
            env={**self.env, **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=LONG_DEADLINE,
            check=False,
        )
        if (done.returncode == 0) != check:
            raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout}")
        return done.stdout

    def install(self, *arguments: str | Path, check: bool = True, **env: str) -> str:
        """Installs what e2e/run has built. The cargo that it finds has nothing left to do."""
        cargo = script(self.root / "idle/cargo", "")
        environment = {"PATH": f"{cargo.parent}:{self.env['PATH']}", "CARGO_TARGET_DIR": str(TARGET), **env}
        return self.run(REPOSITORY / "install.sh", "--build", *arguments, cwd=None, check=check, **environment)

    def bash(self, command: str, *flags: str) -> str:
        """Has the model run a command, and returns the request that carries its result."""
        self.api.replies = [tool("Bash", {"command": command})]
        self.ask("Run it.", "--allowedTools", "Bash", *flags)
        return strings(self.api.chat[-1]["messages"])

    def ask(self, prompt: str, *flags: str, cwd: Path | None = None) -> str:
        return self.run("claude", "-p", prompt, *flags, cwd=cwd)

    def configure(self, settings: str) -> None:
        (self.config / "memcore").mkdir(exist_ok=True)
        (self.config / "memcore/config.toml").write_text(settings)

    def memory(self) -> str:
        return "".join(path.read_text() for path in self.config.glob("projects/*/memory/MEMORY.md"))

    def log(self) -> str:
        return "".join(path.read_text() for path in self.config.glob("memcore/memcore.log"))

    def close(self) -> None:
        """Leaves no worker behind: with learning off and no calls allowed, none has a reason to wait."""
        if (self.config / "memcore").exists():
            self.configure("[learning]\nenabled = false\n[session_memory]\nenabled = false\n")
            command = TARGET / "release/claude-memory"
            self.run(command, "flush")
            self.run(command, "worker", "--wait")
        self.api.close()


class Terminal:
    """The interactive client in a private tmux server. Use it in a `with` block."""

    def __init__(self, box: Sandbox, *flags: str) -> None:
        self.box, self.name = box, uuid.uuid4().hex[:8]
        path = box.home / ".claude.json"
        state = json.loads(path.read_text()) if path.exists() else {}
        if not state.get("hasCompletedOnboarding"):
            state.update(hasCompletedOnboarding=True, customApiKeyResponses={"approved": [FAKE_KEY[-20:]]})
            state.setdefault("projects", {}).setdefault(str(box.project), {})["hasTrustDialogAccepted"] = True
            path.write_text(json.dumps(state))
        variables = [f"{name}={value}" for name, value in box.env.items()]
        command = shlex.join(["exec", "env", "-i", *variables, "claude", "--permission-mode", "manual", *flags])
        self.tmux("new-session", "-d", "-x", "200", "-y", "60", "-c", str(box.project), command)

    def tmux(self, *arguments: str) -> str:
        command = ["tmux", "-L", self.name, "-f", "/dev/null", *arguments]
        env = {**self.box.env, "TMUX_TMPDIR": self.box.env["TMPDIR"]}
        return subprocess.run(
            command, env=env, capture_output=True, text=True, timeout=SHORT_DEADLINE, check=False
        ).stdout

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    def wait(self, needle: str) -> None:
        wait_until(f"the screen has {needle!r}", lambda: needle in self.screen(), self.screen)

    def submit(self, line: str) -> None:
        self.tmux("send-keys", "-l", line)
        self.wait(line[-15:])
        time.sleep(0.5)  # Otherwise Enter is taken as part of a paste.
        self.tmux("send-keys", "Enter")

    def wait_for_stop_hooks(self) -> None:
        """The reply is on the screen before they run, and closing the terminal would kill them."""

        def have_run() -> bool:
            return any(b"stop_hook_summary" in path.read_bytes() for path in self.box.config.glob("projects/*/*.jsonl"))

        wait_until("the Stop hooks have run", have_run, self.screen)

    def pid(self) -> int:
        return int(self.tmux("display-message", "-p", "#{pane_pid}"))

    def __enter__(self) -> Self:
        try:
            self.wait("❯")
        except TimeoutError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        pid = self.tmux("display-message", "-p", "#{pane_pid}").strip()
        self.tmux("kill-server")  # Only the private server started above.
        # The client still runs its SessionEnd hooks.
        wait_until("the client exits", lambda: not pid or not Path(f"/proc/{pid}/exe").exists())
