import socket
import tempfile
from pathlib import Path

import pytest

from git_server import GitServer
from releases import LINUX, WINDOWS, make_bundle
from sandbox import LONG_DEADLINE, Sandbox
from showcase import Showcase
from viewer import open_viewer

# Gives a deadline to the reads and TLS handshakes of the mock servers.
socket.setdefaulttimeout(LONG_DEADLINE)


@pytest.fixture
def empty():
    # Not pytest's own folder, whose path is too long for tmux's socket.
    with tempfile.TemporaryDirectory(prefix="e2e-") as root:
        box = Sandbox(Path(root))
        yield box
        box.close()


@pytest.fixture
def box(empty):
    empty.run("git", "init", "-q")
    empty.install()
    return empty


@pytest.fixture
def shop(empty):
    empty.run("git", "init", "-qb", "main")
    return Showcase(empty)


@pytest.fixture
def page(shop):
    with open_viewer(shop) as page:
        yield page


@pytest.fixture
def server(empty):
    with GitServer(empty.root / "served") as server:
        yield server


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    return make_bundle(LINUX, tmp_path_factory.mktemp("linux"))


@pytest.fixture(scope="session")
def windows_archive(tmp_path_factory):
    return make_bundle(WINDOWS, tmp_path_factory.mktemp("windows"))
