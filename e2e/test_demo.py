"""`install.sh --demo` tells its story with the real hooks, and leaves nothing behind."""

import re
import shutil

import pytest

from sandbox import BINARIES, REPOSITORY, TARGET, script


def test_the_story_fits_two_screens_needs_no_client_and_leaves_nothing(empty):
    (empty.root / "bin/claude").unlink()
    empty.install("--help")
    before = set(empty.root.rglob("*"))
    output = empty.install("--demo")
    story = output[output.index("Lines with |") :].splitlines()
    assert len(story) <= 48 and max(map(len, story)) <= 80, output
    from_memcore = " ".join(line.removeprefix("  |").strip() for line in story if line.startswith("  |"))
    for words in ("--before 'npm install'", "is not deployed", "held", "customer emails", "in one transaction"):
        assert words in from_memcore, output
    assert set(empty.root.rglob("*")) == before and not empty.api.nested


def test_the_readme_quotes_the_demo_as_it_is(empty):
    quoted = re.findall(r"^  (?:\||You:|Claude:) .*", (REPOSITORY / "README.md").read_text(), flags=re.MULTILINE)
    assert quoted and set(quoted) <= set(empty.install("--demo").splitlines())


@pytest.mark.parametrize(
    "silent", ["capture-learnings", "session-start", "tool-guard", "recharge-inject", "prompt-recall"]
)
def test_the_demo_fails_when_a_hook_does_nothing(empty, silent):
    binaries = empty.home / "binaries"
    binaries.mkdir()
    for name in BINARIES:
        shutil.copy(TARGET / "release" / name, binaries)
    script(binaries / silent, "read -r _")
    output = empty.run("sh", REPOSITORY / "demo/run.sh", binaries, check=False)
    assert "The demo failed" in output and "To install" not in output
    assert not list((empty.root / "tmp").iterdir())


def test_the_demo_shows_what_comes_back_of_a_transcript_of_ones_own(empty):
    shutil.copy(REPOSITORY / "crates/testkit/fixtures/transcripts/interactive.jsonl", empty.project / "my own.jsonl")
    assert "- Use Postgres" in empty.install("--demo", "my own.jsonl")
    assert "cannot read nothing.jsonl" in empty.install("--demo", "nothing.jsonl", check=False)
    assert "No messages from a user" in empty.install("--demo", REPOSITORY / "LICENSE", check=False)
    assert not list((empty.root / "tmp").iterdir())


def test_on_windows_the_demo_says_where_it_runs(empty):
    assert "needs Linux, macOS or WSL" in empty.install("--demo", check=False, OS="Windows_NT")
