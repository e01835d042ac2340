"""A scripted Responses API on loopback, for the real Codex to talk to."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from mock_api import Json


def say(body: str) -> Json:
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": body}]}


def call(name: str, arguments: Json) -> Json:
    return {"type": "function_call", "call_id": uuid.uuid4().hex, "name": name, "arguments": json.dumps(arguments)}


def custom(name: str, source: str) -> Json:
    """A call of a tool that takes plain text, as `apply_patch` and `exec` do."""
    return {"type": "custom_tool_call", "call_id": uuid.uuid4().hex, "name": name, "input": source}


class MockResponses:
    def __init__(self) -> None:
        self.requests: list[Json] = []
        self.replies: list[Json] = []
        """In order. When they run out, the reply is "OK."."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _render(self, request: Json) -> str:
        # Codex asks for a session's title in a call of its own, with a schema.
        if "format" in (request.get("text") or {}):
            item = say('{"title": "A title"}')
        else:
            self.requests.append(request)
            item = self.replies.pop(0) if self.replies else say("OK.")
        response = {"id": "resp_" + uuid.uuid4().hex}
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        events = [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": {"id": "item_" + uuid.uuid4().hex, **item}},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]
        return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        render = self._render

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, format: str, *args: Any) -> None:
                pass

            def do_POST(self) -> None:
                payload = render(json.loads(self.rfile.read(int(self.headers["content-length"]))))
                try:
                    self.send_response(200)
                    self.send_header("content-type", "text/event-stream")
                    self.end_headers()
                    self.wfile.write(payload.encode())
                except OSError:
                    pass  # Codex hung up, as it does when it exits.

        return Handler
