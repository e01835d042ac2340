"""Runs the real Codex and the real Gemini CLI in a sandbox."""

import contextlib
import json
import os
import shlex
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

from mock_api import Json, strings
from mock_responses import MockResponses
from sandbox import Sandbox, Terminal, wait_until


class Codex:
    def __init__(self, box: Sandbox) -> None:
        self.box, self.api, self.home = box, MockResponses(), box.home / ".codex"
        (box.root / "bin/codex").symlink_to(Path(os.environ["CODEX_CLIENT"]).resolve(strict=True))
        self.home.mkdir()
        # This model has `apply_patch` as a tool. The notice stands in for declining a newer one.
        (self.home / "config.toml").write_text(f"""
model = "gpt-5.5"
model_provider = "mock"
sandbox_mode = "danger-full-access"
approval_policy = "never"
notice.model_migrations."gpt-5.5" = "gpt-6-sol"

[model_providers.mock]
name = "mock"
base_url = "{self.api.url}"
wire_api = "responses"

[projects.{json.dumps(str(box.project))}]
trust_level = "trusted"
""")

    def exec(self, prompt: str) -> str:
        """Runs it with every hook trusted, and returns what it printed."""
        return self.box.run("codex", "exec", "--dangerously-bypass-hook-trust", prompt)

    def context(self) -> str:
        """All the text that the model was last given."""
        return strings(self.api.requests[-1]["input"])


class CodexTerminal(Terminal):
    """The interactive Codex, without the background server that would outlive the test."""

    def __init__(self, box: Sandbox, *arguments: str) -> None:
        self.box, self.name = box, uuid.uuid4().hex[:8]
        variables = [f"{name}={value}" for name, value in box.env.items()]
        command = shlex.join(["exec", "env", "-i", *variables, "codex", "--no-daemon", *arguments])
        self.tmux("new-session", "-d", "-x", "200", "-y", "60", "-c", str(box.project), command)

    def __enter__(self) -> Self:
        return self

    def choose(self, option: str) -> None:
        """Moves down a menu to this option, and takes it."""
        self.wait(option)

        def is_reached() -> bool:
            if any(line.startswith("›") and option in line for line in self.screen().splitlines()):
                return True
            before = self.screen()
            self.tmux("send-keys", "Down")
            with contextlib.suppress(TimeoutError):
                wait_until("the menu moves", lambda: self.screen() != before, seconds=2)
            return False

        wait_until(f"{option!r} is marked", is_reached, self.screen)
        self.tmux("send-keys", "Enter")

    def quit(self) -> None:
        """Ends the session in the way that runs its last hooks."""
        self.submit("/quit")
        wait_until("Codex exits", lambda: not self.screen(), self.screen)


class Gemini:
    def __init__(self, box: Sandbox) -> None:
        self.box, self.settings = box, box.home / ".gemini/settings.json"
        self.requests: list[Json] = []
        self.replies: list[Json] = []
        """One part for each reply, in order. When they run out, the reply is "OK."."""
        self.settings.parent.mkdir()
        self.settings.write_text("""{
  // The user's own.
  "security": { "auth": { "selectedType": "gemini-api-key" }, "folderTrust": { "enabled": false } },
  "privacy": { "usageStatisticsEnabled": false }
}
""")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def ask(self, prompt: str, *flags: str) -> str:
        return self.box.run(
            *[os.environ["NODE"], os.environ["GEMINI_CLIENT"], "--model", "gemini-2.5-pro", "--yolo", *flags],
            *["--prompt", prompt],
            GEMINI_API_KEY="made-up-key-for-the-mock",
            GOOGLE_GEMINI_BASE_URL=f"http://127.0.0.1:{self._server.server_port}",
        )

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        gemini = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, format: str, *args: Any) -> None:
                pass

            def do_POST(self) -> None:
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                is_chat = "streamGenerateContent" in self.path
                gemini.requests += [request] if is_chat else []
                part = gemini.replies.pop(0) if is_chat and gemini.replies else {"text": "OK."}
                candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
                body = json.dumps({"candidates": [candidate]})
                self.send_response(200)
                self.send_header("content-type", "text/event-stream" if is_chat else "application/json")
                self.end_headers()
                self.wfile.write((f"data: {body}\n\n" if is_chat else body).encode())

        return Handler
