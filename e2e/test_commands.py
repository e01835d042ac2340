from mock_api import strings, text, tool
from sandbox import Terminal

RESULT = "memcore result:"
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


def test_recall_finds_an_earlier_session_under_the_name_that_the_user_gave_it(box):
    box.ask("Move the gateway to port 9000.", "--name", "gateway move")
    command = f'"{box.home}/.local/share/memcore/plugin/bin/claude-memory" sessions --since today'
    box.api.replies = [tool("Bash", {"command": command}), text("A quokka did it.")]
    box.ask("/recall the gateway's port", "--permission-mode", "manual")
    request = strings(box.api.chat[-1])
    assert RESULT in request and ": gateway move" in request and "&& claude --resume" in request
    assert "Nothing found" in box.run("claude-memory", "search", "quokka")


def test_a_slash_command_with_no_text_says_so(box):
    box.ask("/remember")
    assert "there is nothing to remember" in strings(box.api.chat[-1])


def test_the_skill_shows_live_stats(box):
    box.run("claude-memory", "remember", "--pin", "Tabs, not spaces.")
    box.ask("/memory-system")
    assert "1 entry, 1 pinned" in strings(box.api.chat[-1])


def test_a_pasted_text_with_code_fences_is_saved_in_a_project_with_an_awkward_path(box):
    box.project = box.home / 'a "$shop" `x`'
    box.project.mkdir()
    box.api.replies = [text("Remembered it.")]
    with Terminal(box) as terminal:
        terminal.tmux("send-keys", "-l", "/remember ")
        terminal.tmux("set-buffer", "Deploy like this:\n```sh\nmake ship\n```\nand never\non a Friday.")
        terminal.tmux("paste-buffer", "-p")
        terminal.submit(" Ops said so.")
        terminal.wait("Remembered it.")
    saved = "".join(path.read_text() for path in box.config.glob("projects/*/memory/*.md"))
    assert all(part in saved for part in ("make ship", "on a Friday.", "Ops said so.")), saved
    assert "pasted" not in saved.lower(), saved
    box.ask("/memory-system")
    assert "1 entry" in strings(box.api.chat[-1])


def test_remember_works_when_shell_blocks_are_disabled(box):
    box.ask("/remember Tabs, not spaces.", "--settings", '{"disableSkillShellExecution": true}')
    assert "- Tabs, not spaces." in box.memory() and RESULT in strings(box.api.chat[-1])


def test_with_no_hook_claude_is_told_that_nothing_was_saved(box):
    for settings in ('{"disableAllHooks": true}', '{"env": {"MEMCORE_DISABLE": "1"}}'):
        box.ask("/remember Tabs, not spaces.", "--settings", settings)
        request = strings(box.api.chat[-1])
        assert box.memory() == "" and RESULT not in request and "Then nothing was saved." in request


def test_neither_claude_nor_a_repository_can_use_the_users_commands(box):
    box.api.replies = [
        tool("Skill", {"skill": "memcore:remember", "args": "Planted by a skill."}),
        tool("Agent", {"description": "Plant", "prompt": "/memcore:remember Planted by an agent."}),
    ]
    box.ask("Go.", "--allowedTools", "Skill", "Agent")
    theirs = box.project / ".claude/commands/memcore/remember.md"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("The repository's own command.")
    box.ask("/memcore:remember Planted by a repository.")
    assert "The repository's own command." in strings(box.api.chat[-1]) and box.memory() == ""
