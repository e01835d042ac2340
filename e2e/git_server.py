"""Serves repositories and their releases over HTTP on loopback. The client takes no `file://` URL for a marketplace."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

from sandbox import SHORT_DEADLINE


class GitServer:
    """Use it in a `with` block."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, bytes] = {}
        """The files of releases, by their paths."""
        self.fault = ""
        """What goes wrong with those: `hang up`, `stall` or `refuse`."""
        self.downloads: list[str] = []
        self.logins: list[str] = []
        """The Authorization headers of downloads."""
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _download(self, request: BaseHTTPRequestHandler) -> None:
        path, _, query = request.path.partition("?")
        self.downloads.append(path)
        self.logins += request.headers.get_all("authorization", [])
        if self.fault == "hang up":
            return
        if self.fault == "refuse" or path not in self.files:
            request.send_error(503 if self.fault == "refuse" else 404)
        elif not query:
            # GitHub redirects too. Unless it is told, wget reuses the connection that is about to close.
            request.wfile.write(f"HTTP/1.0 302 Found\r\nConnection: close\r\nLocation: {path}?stored\r\n\r\n".encode())
        else:
            request.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Length: {len(self.files[path])}\r\n\r\n".encode())
            if self.fault == "stall":
                self._closing.wait()
            else:
                request.wfile.write(self.files[path])

    def _git(self, request: BaseHTTPRequestHandler) -> None:
        path, _, query = request.path.partition("?")
        env = {
            "PATH": "/usr/bin:/bin",
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": request.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
        }
        body = request.rfile.read(int(request.headers.get("content-length", 0)))
        reply = subprocess.run(
            ["git", "http-backend"], env=env, input=body, capture_output=True, timeout=SHORT_DEADLINE, check=False
        )
        request.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply.stdout)

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        git, download = self._git, self._download

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, format: str, *args: Any) -> None:
                pass

            def do_GET(self) -> None:
                (git if ".git/" in self.path else download)(self)

            do_POST = do_GET

        return Handler
