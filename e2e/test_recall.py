import json
import shlex

from mock_api import strings, text, tool
from sandbox import Terminal

CAUSE = "The invoice export hangs because cron holds advisory lock 7 while the worker waits for it."


def remembers_the_cause(box):
    box.api.replies = [text(CAUSE)]
    box.ask("Look into last night's incident.")
    box.run("claude-memory", "index")


def test_a_prompt_brings_back_what_an_earlier_session_found(box):
    remembers_the_cause(box)
    box.ask("Why does the invoice export hang?")
    context = strings(box.api.chat[-1]["messages"])
    assert "<memcore-notes>" in context and CAUSE in context
    box.ask("Add a button to the dashboard.")
    assert "<memcore-notes>" not in strings(box.api.chat[-1]["messages"])


def test_only_a_first_request_is_pointed_to_a_related_session_and_the_user_sees_it(box):
    def session(*prompts):
        box.api.replies = [text(f"Step {number} is done.") for number, _ in enumerate(prompts)]
        with Terminal(box) as terminal:
            for number, prompt in enumerate(prompts):
                terminal.submit(prompt)
                terminal.wait(f"Step {number} is done.")
            return terminal.screen(), strings(box.api.chat[-1]["messages"])

    session("Add a holiday banner to the storefront")
    box.run("claude-memory", "index")
    screen, context = session("Make the holiday banner on the storefront red")
    assert "memcore recalled (a related session" in screen and "- (a related session, today, id " in context
    screen, context = session("Rename a variable", "Make the holiday banner on the storefront smaller")
    assert "a related session" not in screen + context


def test_a_failed_command_brings_back_its_fix(box):
    (box.project / "check.sh").write_text(
        "echo '> shop@1.0 test'\n[ -e ready ] || { echo \"Error: Cannot find module 'left-pad'\" >&2; exit 3; }\n"
    )
    box.api.replies = [tool("Bash", {"command": command}) for command in ("sh check.sh", "touch ready", "sh check.sh")]
    box.ask("Run the checks.", "--allowedTools", "Bash")
    box.run("claude-memory", "index")
    (box.project / "ready").unlink()
    earlier = set(box.config.glob("projects/*/*.jsonl"))

    event = box.root / "event.json"
    hooks = {"PostToolUseFailure": [{"hooks": [{"type": "command", "command": f"cat >{shlex.quote(str(event))}"}]}]}
    context = box.bash("sh check.sh", "--settings", json.dumps({"hooks": hooks}))
    assert "`sh check.sh` failed this way. It worked after `touch ready`." in context

    # Errors are indexed from the transcript and looked up by the hook's field, so the two must be the same text.
    (transcript,) = set(box.config.glob("projects/*/*.jsonl")) - earlier
    records = [json.loads(line) for line in transcript.read_text().splitlines()]
    results = [each["message"]["content"][0] for each in records if "toolUseResult" in each]
    assert [result["content"] for result in results] == [json.loads(event.read_text())["error"]]


def test_the_recall_skill_searches_with_no_permission_prompt(box):
    remembers_the_cause(box)
    search = f"\"{box.home}/.local/share/memcore/plugin/bin/claude-memory\" search 'cron'"
    box.api.replies = [tool("Bash", {"command": search}), text("Found it."), tool("Bash", {"command": search})]
    with Terminal(box) as terminal:
        terminal.submit("/memory-recall")
        terminal.wait("Found it.")
        assert "advisory lock 7" in strings(box.api.chat[-1]["messages"])
        # It is the skill that allows it.
        terminal.submit("Once more.")
        terminal.wait("Do you want to proceed?")
