import socket
import tempfile
from pathlib import Path

import pytest

from sandbox import LONG_DEADLINE, Sandbox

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
