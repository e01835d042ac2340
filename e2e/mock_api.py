"""A scripted Messages API on loopback, for the real client to talk to."""

import json
import threading
import uuid
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Responder = Callable[[Json], Json]


def text(body: str) -> Json:
    return {"content": [{"type": "text", "text": body}], "stop": "end_turn"}


def tool(name: str, arguments: Json, preface: str = "") -> Json:
    block = {"type": "tool_use", "id": "toolu_" + uuid.uuid4().hex[:20], "name": name, "input": arguments}
    return {"content": [*text(preface)["content"], block] if preface else [block], "stop": "tool_use"}


def answer(structured: Json) -> Json:
    """What a model returns to a call with `--json-schema`."""
    return tool("StructuredOutput", structured)


def error(status: int, kind: str) -> Json:
    return {"status": status, "body": {"type": "error", "error": {"type": kind, "message": "mock error"}}}


def strings(value: Any) -> str:
    """All the text in a request, or in a part of one."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(strings(item) for item in value)
    return value if isinstance(value, str) else ""


def _events(message: Json) -> Iterator[tuple[str, Json]]:
    yield "message_start", {"message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "tool_use":
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        yield "content_block_start", {"index": index, "content_block": start}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    yield "message_delta", {"delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
    yield "message_stop", {}


class MockApi:
    """Tells memcore's own calls from the session's, and keeps the requests of each."""

    def __init__(self) -> None:
        self.chat: list[Json] = []
        self.nested: list[Json] = []
        self.credentials: list[str] = []
        """The key or token of every request for a message, and below of memcore's own."""
        self.nested_credentials: list[str] = []
        self.replies: list[Json] = []
        """For the session, in order. When they run out, the reply is "OK."."""
        self.learn: Responder = lambda _: answer({"operations": []})
        self.notes: Responder = lambda _: error(400, "invalid_request_error")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, request: Json, credential: str) -> Json:
        self.credentials.append(credential)
        tools = request.get("tools", [])
        schema = next((each["input_schema"] for each in tools if each["name"] == "StructuredOutput"), None)
        if schema:
            self.nested_credentials.append(credential)
            self.nested.append(request)
            return self.notes(request) if "goal" in schema["properties"] else self.learn(request)
        if not tools:
            return text("A title")
        self.chat.append(request)
        return self.replies.pop(0) if self.replies else text("OK.")

    def _render(self, path: str, request: Json, credential: str) -> tuple[int, str, str]:
        if path.split("?")[0] != "/v1/messages":
            return 200, "application/json", '{"input_tokens": 1}'
        reply = self._respond(request, credential)
        if "status" in reply:
            return reply["status"], "application/json", json.dumps(reply["body"])
        message = {
            "id": "msg_" + uuid.uuid4().hex[:20],
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": reply["content"],
            "stop_reason": reply["stop"],
            "usage": {"input_tokens": 100, "output_tokens": 10},
        }
        if not request.get("stream"):
            return 200, "application/json", json.dumps(message)
        events = (f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n" for name, data in _events(message))
        return 200, "text/event-stream", "".join(events)

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        render = self._render

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, format: str, *args: Any) -> None:
                pass

            def do_POST(self) -> None:
                request = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))))
                token = self.headers.get("authorization", "").removeprefix("Bearer ")
                status, kind, payload = render(self.path, request, self.headers.get("x-api-key") or token)
                try:
                    self.send_response(status)
                    self.send_header("content-type", kind)
                    self.end_headers()
                    self.wfile.write(payload.encode())
                except OSError:
                    pass  # The client hung up, as it does when it exits.

        return Handler
