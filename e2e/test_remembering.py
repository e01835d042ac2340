import os
import signal
import uuid

from mock_api import answer, error, strings, text, tool
from sandbox import Terminal, wait_until

RULE = "In this repo we always use pnpm, never npm."
ENTRY = "Install packages with pnpm only."
LONG_REPLY = "Understood, I will keep to that from here on. " * 6 + "Noted."


def learns_the_rule(box, entry=ENTRY, scope="project"):
    operation = {"op": "add", "scope": scope, "kind": "feedback", "text": entry, "evidence": "always use pnpm"}
    box.api.learn = lambda request: answer({"operations": [operation] if RULE in strings(request) else []})
    box.api.replies = [text(LONG_REPLY)]


def wait_for_entry(box):
    wait_until("the entry is learnt", lambda: ENTRY in box.memory(), box.log)


def test_a_fact_from_one_session_is_in_the_next_sessions_first_request(box):
    learns_the_rule(box)
    box.ask(RULE)
    wait_for_entry(box)
    assert len(box.api.nested) == 1 and "sonnet" in box.api.nested[0]["model"]
    assert [each["name"] for each in box.api.nested[0]["tools"]] == ["StructuredOutput"]
    box.api.chat.clear()
    with Terminal(box) as terminal:
        terminal.wait("memcore learnt 1 entry")
        terminal.submit("hello there")
        terminal.wait("OK.")
    assert ENTRY in strings(box.api.chat[0])


def test_a_rule_survives_five_compactions_with_the_model_failing(box):
    box.api.learn = box.api.notes = lambda _: error(401, "authentication_error")
    session = str(uuid.uuid4())
    box.api.replies = [text(LONG_REPLY)]
    box.ask(RULE, "--session-id", session)
    for round_number in range(5):
        box.ask(f"Do step {round_number}.", "--resume", session)
        box.api.replies = [text("<summary>Some work was done.</summary>")]
        box.ask("/compact", "--resume", session)
        assert "every rule and correction from the user" in strings(box.api.chat[-1]["messages"][-1])
    box.ask("Go on.", "--resume", session)
    transcript = next(box.config.glob(f"projects/*/{session}.jsonl")).read_text()
    assert transcript.count('"subtype":"compact_boundary"') == 5
    context = strings(box.api.chat[-1]["messages"])
    recharged = context[context.rindex("=== SESSION MEMORY") :]
    assert context.count(RULE) == 1 and recharged.index(RULE) < recharged.index("Do step 4.")
    wait_until("the log names the missing login", lambda: "not logged in" in box.log(), box.log)
    assert box.memory() == ""


def test_clear_is_captured(box):
    learns_the_rule(box)
    with Terminal(box) as terminal:
        terminal.submit(RULE)
        terminal.wait("Noted.")
        assert not box.api.nested
        terminal.submit("/clear")
        wait_for_entry(box)


def kill_once_written(box, terminal, words):
    wait_until(
        "a transcript has the words",
        lambda: any(words in path.read_text() for path in box.config.glob("projects/*/*.jsonl")),
    )
    os.kill(terminal.pid(), signal.SIGKILL)


def test_a_client_killed_between_turns_is_learnt_from_when_idle(box):
    learns_the_rule(box)
    box.configure("[learning]\nidle_seconds = 4\n")
    with Terminal(box) as terminal:
        terminal.submit(RULE)
        terminal.wait_for_stop_hooks()
        kill_once_written(box, terminal, "Noted.")
    wait_for_entry(box)
    assert "Noted." in strings(box.api.nested)


def test_a_client_killed_in_its_first_turn_is_learnt_from_at_the_next_start(box):
    learns_the_rule(box)
    box.api.replies = [tool("Bash", {"command": "touch x"}, LONG_REPLY)]
    box.configure("[learning]\nidle_seconds = 1\n")
    with Terminal(box) as terminal:
        # The worker that the start woke must be gone, or it would follow the turn.
        wait_until("the index exists", (box.config / "memcore/index").exists)
        box.run("claude-memory", "worker", "--wait")
        terminal.submit(RULE)
        terminal.wait("Do you want to proceed?")
        kill_once_written(box, terminal, "Noted.")
    assert not box.api.nested
    with Terminal(box):
        wait_for_entry(box)


def test_session_recharge_works_by_its_bare_name_with_and_without_a_model(box):
    box.api.replies = [text("First reply."), text("Shown without."), text("Shown with.")]
    with Terminal(box) as terminal:
        terminal.submit(RULE)
        terminal.wait("First reply.")
        terminal.submit("/session-recharge")
        terminal.wait("Shown without.")
        shown = strings(box.api.chat[-1]["messages"])
        assert f"- {RULE}" in shown and "were not refreshed: the model call failed" in shown

        notes = {"goal": "Switch to pnpm.", "decisions": [], "state": [], "blockers": ["CI is red."]}
        box.api.notes = lambda _: answer({**notes, "context": [], "preferences": []})
        terminal.submit("/session-recharge")
        terminal.wait("Shown with.")
    shown = strings(box.api.chat[-1]["messages"])
    assert all(part in shown for part in ("Switch to pnpm.", "CI is red.", "Corrections to remember"))
    assert "Shown without." not in strings(box.api.nested[-1])


def test_two_sessions_at_once_are_kept_apart(box):
    with Terminal(box) as first, Terminal(box) as second:
        for terminal, words in ((first, "Only touch the apples."), (second, "Only touch the bananas.")):
            terminal.submit(words)
            terminal.wait("OK.")
        for terminal, own, other in ((first, "apples", "bananas"), (second, "bananas", "apples")):
            box.api.replies = [text("<summary>Some work was done.</summary>"), text("Going on.")]
            terminal.submit("/compact")
            terminal.wait("Compacted")
            terminal.submit("Please go on.")
            terminal.wait("Going on.")
            context = strings(box.api.chat[-1])
            assert f"- Only touch the {own}." in context and other not in context


def test_a_worktree_shares_its_repositorys_memory(box):
    worktree = box.home / "feature branch"
    box.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-qm", "Start")
    box.run("git", "worktree", "add", "-qb", "feature", worktree)
    (worktree / "src").mkdir()
    learns_the_rule(box)
    box.ask(RULE, cwd=worktree / "src")
    wait_for_entry(box)
    for directory in (box.project, worktree):
        box.ask("hello", cwd=directory)
        assert ENTRY in strings(box.api.chat[-1])


def test_the_words_of_an_answer_and_a_refusal_count_as_the_users(box):
    options = [{"label": "Postgres", "description": "a"}, {"label": "SQLite", "description": "b"}]
    question = {"question": "Which database?", "header": "DB", "multiSelect": False, "options": options}
    box.api.replies = [tool("AskUserQuestion", {"questions": [question]}), tool("Bash", {"command": "touch x"})]
    with Terminal(box) as terminal:
        terminal.submit("Set up storage.")
        terminal.wait("SQLite")
        terminal.tmux("send-keys", "3")
        terminal.submit("MariaDB, as ops asked")
        terminal.wait("Do you want to proceed?")
        terminal.tmux("send-keys", "Up")
        terminal.wait("❯ 4. No")
        terminal.tmux("send-keys", "Tab")
        terminal.submit("never create files there")
        terminal.wait("OK.")
    recharged = box.run("claude-memory", "recharge")
    assert (
        '- (asked "Which database?") MariaDB, as ops asked\n- (refusing a tool call: touch x) never create' in recharged
    )


def test_a_path_in_stored_text_pulls_in_no_file(box):
    secret = box.root / "secret.md"
    secret.write_text("The combination is 4711.")
    box.run("claude-memory", "remember", "--global", f"See @{secret} and **@{secret}** and `cat @{secret} x`")
    box.api.replies = [text(f"Look at @{secret} {LONG_REPLY}")]
    box.ask("hello")
    wait_until("the model is called", lambda: box.api.nested, box.log)
    assert str(secret) in strings(box.api.chat[0]) and str(secret) in strings(box.api.nested[0])
    assert "combination" not in strings(box.api.chat + box.api.nested)

    # It is our escaping that keeps the file out.
    rules = box.config / "rules/global-memory.md"
    rules.write_text(rules.read_text().replace("\\@", "@"))
    box.ask("hello")
    assert "combination" in strings(box.api.chat[-1])
