import json
import sqlite3
import ssl
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from memory_service import KEY, MemoryService
from mock_api import strings
from sandbox import TARGET

COMMAND = TARGET / "release/claude-memory"
THEIRS = "Decided to queue invoice exports in Postgres,\n\n2. because cron dropped jobs on restart. 日本語"
MINE = "Staging is on port 8443, über TLS."


@pytest.fixture
def service(empty):
    service = MemoryService(empty.root / "service")
    try:
        service.start()
        yield service
    finally:
        service.stop()


def join(box, service, protocol, remote="git@example.com:team/shop.git", cwd=None):
    box.run("git", "init", "-q", cwd=cwd)
    box.run("git", "config", "remote.origin.url", remote, cwd=cwd)
    box.env["TEAM_KEY"] = KEY
    box.configure(
        f"[service]\nenabled = true\npush = true\nprotocol = '{protocol}'\nendpoint = '{service.url}'\n"
        f"api_key = 'env:TEAM_KEY'\nserver_command = {json.dumps(service.stdio_command())}\n"
        "connection_timeout_ms = 60000\ntool_call_timeout_ms = 60000\n"
    )


def ask(box, *arguments, cwd=None):
    return json.loads(box.run(COMMAND, *arguments, "--json", cwd=cwd))


def found(box, query, cwd=None):
    return [hit["text"] for hit in ask(box, "search", query, cwd=cwd)["hits"]]


@pytest.mark.parametrize("protocol", ["http", "mcp"])
def test_pull_push_and_withdraw(empty, service, protocol):
    service.store("The shop has ledger drift\n   Hash: 00\nafter nothing.")
    service.store("The shop has ledger drift after a currency change.")
    service.store("The blog has ledger drift like the shop.", "blog")
    join(empty, service, protocol)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    empty.run("git", *author, "commit", "-q", "--allow-empty", "-m", "Fix ledger drift")
    assert ask(empty, "sync")["protocol"] == protocol
    assert found(empty, "currency") and not found(empty, "blog")

    service.store(THEIRS, "shop")
    for number in range(104):
        service.store(f"Note number {number}.", "shop")
    assert ask(empty, "sync")["memories"] >= 105 and found(empty, "invoice") == [THEIRS]
    assert "(today, team service) Decided to queue" in empty.run(COMMAND, "brief")

    entry = ask(empty, "remember", "--kind", "decision", MINE)["lines"][0]["id"]
    empty.run(COMMAND, "remember", MINE.replace("8443", "9443"))
    empty.run(COMMAND, "remember", "Note number 7.")
    assert ask(empty, "sync")["waiting"] == 0 and len(service.pushed()) == 2
    assert service.pushed()[MINE]["memory_type"] == "decision"
    assert "repo:example.com/team/shop" in service.pushed()[MINE]["tags"]

    for command, is_there in [("forget", False), ("restore", True)]:
        empty.run(COMMAND, command, entry)
        assert ask(empty, "sync")["waiting"] == 0 and (MINE in service.pushed()) == is_there

    # A teammate deletes it there. It is not sent again, and withdrawing it is no failure.
    service.call(f"/api/memories/{service.pushed()[MINE]['content_hash']}", method="DELETE")
    assert ask(empty, "sync")["pushed"] == 0
    empty.run(COMMAND, "forget", entry)
    assert ask(empty, "sync")["waiting"] == 0

    clone = empty.home / "another name"
    clone.mkdir()
    join(empty, service, protocol, "https://example.com/team/shop", cwd=clone)
    ask(empty, "sync", cwd=clone)
    hits = {hit["origin"]: hit["text"] for hit in ask(empty, "search", "staging", cwd=clone)["hits"]}
    assert hits == dict.fromkeys(["team service", "the clone my_shop"], MINE.replace("8443", "9443"))


def test_an_outage_a_wrong_key_and_the_fallback(box, service):
    service.store(THEIRS, "shop")
    join(box, service, "http")
    assert "service.api_key" in box.run(COMMAND, "sync", check=False, TEAM_KEY="wrong")
    ask(box, "sync")
    service.stop()
    box.run(COMMAND, "remember", MINE)
    assert "1 change waiting" in box.run(COMMAND, "sync", check=False)
    box.ask("Hello.")
    assert "team service) Decided to queue" in strings(box.api.chat[-1]["messages"])

    box.run(COMMAND, "config", "set", "service.protocol", "auto")
    assert ask(box, "sync")["protocol"] == "mcp"
    service.start()
    assert list(service.pushed()) == [MINE] and "answers by http" in box.run(COMMAND, "doctor")


class Empty(BaseHTTPRequestHandler):
    def do_GET(self):
        body = b'{"status": "healthy", "memories": [], "has_more": false}'
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_a_certificate_must_be_for_the_host_and_from_a_trusted_authority(empty):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(empty.home / "ours.pem")
    trustme.CA().cert_pem.write_to_path(empty.home / "other.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Empty) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def sync(host, more, check):
            empty.configure(f"[service]\nenabled = true\nendpoint = 'https://{host}:{server.server_port}'\n{more}")
            return empty.run(COMMAND, "sync", check=check)

        assert "set service.ca_file" in sync("127.0.0.1", "", check=False)
        assert "certificate" in sync("127.0.0.1", "ca_file = '~/other.pem'", check=False)
        assert "certificate" in sync("localhost", "ca_file = '~/ours.pem'", check=False)
        assert "no PEM certificate" in sync("127.0.0.1", "ca_file = '~/none.pem'", check=False)
        assert "by http" in sync("127.0.0.1", "ca_file = '~/ours.pem'", check=True)
        server.shutdown()


# The service's health report notices the loss of the first column, and not of the second.
@pytest.mark.parametrize(
    ("protocol", "column"), [("http", "deleted_at"), ("http", "updated_at_iso"), ("mcp", "updated_at_iso")]
)
def test_a_storage_fault_is_not_taken_for_an_empty_service(empty, service, protocol, column):
    def rename_column(old, new):
        with closing(sqlite3.connect(service.folder / "memories.db", timeout=60)) as database:
            database.execute(f"ALTER TABLE memories RENAME COLUMN {old} TO {new}")

    service.store(THEIRS, "shop")
    join(empty, service, protocol)
    entry = ask(empty, "remember", MINE)["lines"][0]["id"]
    assert ask(empty, "sync")["waiting"] == 0
    empty.run(COMMAND, "worker", "--wait")

    rename_column(column, "damaged")
    empty.run(COMMAND, "sync", check=False)
    assert found(empty, "invoice") == [THEIRS]
    empty.run(COMMAND, "forget", entry)
    empty.run(COMMAND, "sync", check=False)
    empty.run(COMMAND, "worker", "--wait")

    rename_column("damaged", column)
    assert ask(empty, "sync")["waiting"] == 0 and not service.pushed()
