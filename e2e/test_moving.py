"""A project's folder is renamed between two sessions of the real client."""

import json

from mock_api import strings


def test_after_a_relink_claude_has_its_memory_again_and_an_old_session_resumes(box):
    box.run("git", "init", "-q")
    box.run("git", "remote", "add", "origin", "git@example.com:team/shop.git")
    box.ask("The gateway listens on port 7431.")
    box.run("claude-memory", "remember", "Amounts are stored as integer cents.")
    box.run("claude-memory", "flush")
    box.project = box.project.rename(box.project.with_name("store"))

    box.run("claude-memory", "relink", "--yes")
    (session,) = json.loads(box.run("claude-memory", "sessions", "--json"))["sessions"]
    box.run("sh", "-c", session["resume"] + " -p 'Go on.'")

    request = strings(box.api.chat[-1])
    assert "integer cents" in request and "port 7431" in request
