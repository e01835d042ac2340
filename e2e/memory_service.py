"""The real mcp-memory-service from PyPI, on loopback, with a database of its own."""

import json
import os
import signal
import socket
import subprocess
import urllib.request
from pathlib import Path
from typing import Any

from sandbox import SHORT_DEADLINE, stop, wait_until

KEY = "plain-words-for-the-test"


class MemoryService:
    def __init__(self, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port: int = probe.getsockname()[1]
        folder.mkdir()
        self.folder, self.program = folder, os.environ["MEMORY_SERVICE"]
        self.url = f"http://127.0.0.1:{self.port}"
        self.process: subprocess.Popen[bytes] | None = None
        self.env = {
            "HOME": str(folder),
            "MCP_MEMORY_STORAGE_BACKEND": "sqlite_vec",
            "MCP_MEMORY_SQLITE_PATH": str(folder / "memories.db"),
            # No embedding model is downloaded, so its search returns memories in no useful order.
            "MCP_MEMORY_ALLOW_HASH_EMBEDDINGS": "1",
            "MCP_MDNS_ENABLED": "false",
            "MCP_API_KEY": KEY,
        }

    def start(self) -> None:
        log = self.folder / "log"
        with log.open("ab") as output:
            command = [self.program, "server", "--http", "--http-host", "127.0.0.1", "--http-port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=output, stderr=output)
        wait_until("the service answers", self.is_up, log.read_text, seconds=120)

    def is_up(self) -> bool:
        if self.process and self.process.poll() is not None:
            raise RuntimeError((self.folder / "log").read_text())
        try:
            return bool(self.call("/api/health"))
        except OSError:
            return False

    def stop(self) -> None:
        if self.process:
            stop(self.process, signal.SIGTERM)

    def stdio_command(self) -> list[str]:
        """Starts a second server on the same database."""
        return ["/usr/bin/env", "-i", *(f"{name}={value}" for name, value in self.env.items()), self.program, "server"]

    def call(self, path: str, body: object = None, method: str | None = None) -> Any:
        headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        with urllib.request.urlopen(request, timeout=SHORT_DEADLINE) as reply:
            return json.load(reply)

    def store(self, content: str, *tags: str) -> str:
        memory = {"content": content, "tags": tags, "memory_type": "decision", "conversation_id": "test"}
        return str(self.call("/api/memories", memory)["content_hash"])

    def pushed(self) -> dict[str, Any]:
        return {each["content"]: each for each in self.call("/api/memories?tag=memcore&page_size=100")["memories"]}
