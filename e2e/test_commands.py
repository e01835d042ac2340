from mock_api import strings, text
from sandbox import Terminal

AWKWARD = """It's "quoted"; costs $5 or $HOME, $1 & $(touch pwned) `id` | \\n > x"""


def test_remember_and_forget_pass_shell_characters_through_as_text(box):
    box.api.replies = [text("Remembered it."), text("Forgot it.")]
    with Terminal(box) as terminal:
        terminal.submit(f"/remember {AWKWARD}")
        terminal.wait("Remembered it.")
        assert f"- {AWKWARD}\n" in box.memory()
        terminal.submit("""/forget it's "quoted"; costs $5""")
        terminal.wait("Forgot it.")
    assert "quoted" not in box.memory()
    assert [path.name for path in box.project.iterdir()] == [".git"]


def test_a_slash_command_with_no_text_says_so(box):
    box.ask("/remember")
    assert "there is nothing to remember" in strings(box.api.chat[-1])


def test_the_skill_shows_live_stats(box):
    box.run("claude-memory", "remember", "--pin", "Tabs, not spaces.")
    box.ask("/memory-system")
    assert "1 entry, 1 pinned" in strings(box.api.chat[-1])
