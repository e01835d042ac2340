"""Fills a sandbox with a made-up project's month of work, through the real hooks, for the viewer to show.

docs/viewer.png is the `light-Memory.png` that test_viewer.py saves when SCREENSHOTS names a folder.
"""

import json
import re
import subprocess
import uuid
from datetime import UTC, datetime, timedelta

from mock_api import Json
from sandbox import SHORT_DEADLINE, TARGET, Sandbox

MARKUP = "<img src=x onerror=\"document.title='ran'\"> is shown as text"
STAND_IN = TARGET / "debug/stand-in"

# Days ago, the user's words, Claude's, and the kind and text of what is learnt.
SESSIONS = [
    (
        24,
        "Move the invoice export off cron. We go with a Postgres job table, since ops will not run Redis.",
        "Done: the export is now a job in the `jobs` table, and a worker takes it with SKIP LOCKED.",
        ("decision", "Queue exports in a Postgres job table; ops will not run Redis."),
    ),
    (
        16,
        "No, we always use pnpm in this repo, never npm. The lock file broke again.",
        "Sorry. I removed package-lock.json and installed again with pnpm.",
        ("feedback", "Install packages with `pnpm`, never `npm`."),
    ),
    (
        9,
        "The invoice export hangs every night at two. Can you find out why?",
        "The old cron job still held advisory lock 7, so the export worker waited for it. I removed that job.",
        ("solution", "The nightly export hung because a leftover cron job held advisory lock 7."),
    ),
    (
        3,
        "Keep amounts as integer cents everywhere, and round half to even in src/tax.ts.",
        "The tax code now works in cents and rounds half to even. The refund tests pass again.",
        ("architecture", "Amounts are integer cents; src/tax.ts rounds half to even."),
    ),
    (
        0,
        "Start on partial refunds. They must never exceed what was captured.",
        "I added the endpoint and its limit. The ledger entry for a partial refund is still to do.",
        ("project", "Partial refunds: the endpoint is done, the ledger entry is not."),
    ),
]


class Showcase:
    def __init__(self, box: Sandbox) -> None:
        self.box, self.binaries = box, TARGET / "release"
        self.env = {**box.env, "CLAUDE_BIN": str(STAND_IN), "CLAUDE_PROJECT_DIR": str(box.project)}
        self.transcripts = box.config / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(box.project))
        self.memory_md = self.transcripts / "memory/MEMORY.md"

    def run(self, binary: str, *arguments: str, days_ago: int = 0, stdin: str = "") -> str:
        env = {**self.env, "MEMCORE_TEST_CLOCK_SHIFT": str(-days_ago * 86_400)}
        command = [str(self.binaries / binary), *arguments]
        done = subprocess.run(
            command, cwd=self.box.project, env=env, input=stdin, capture_output=True, text=True, timeout=SHORT_DEADLINE
        )
        if done.returncode:
            raise AssertionError(done.stderr)
        return done.stdout

    def fill(self) -> None:
        (self.box.project / "src").mkdir()
        (self.box.project / "src/tax.ts").touch()
        self.run("claude-memory", "remember", "--pin", "Never deploy on a Friday.", "--kind", "feedback", days_ago=28)
        self.run("claude-memory", "remember", "--global", "Answer in British English.", days_ago=28)
        for days_ago, words, reply, (kind, entry) in SESSIONS:
            operation = {"op": "add", "kind": kind, "text": entry, "evidence": words, "why": "One service fewer."}
            self.answer(
                "learn", {"operations": [operation], "journal": [reply], "left_off": reply}, 0.2 + days_ago / 40
            )
            self.answer("notes", {"goal": words, "state": [reply]}, 0.02)
            self.session(days_ago, [("user", words), ("assistant", reply), ("user", "Thanks, that works. " * 4)])
        (self.box.project / "src/tax.ts").unlink()

    def propose(self, words: str, *operations: Json) -> None:
        """Has the model answer a session with these operations, while review is on."""
        self.run("claude-memory", "config", "set", "learning.review", "true")
        self.learn(words, *operations)

    def learn(self, words: str, *operations: Json) -> None:
        self.answer("learn", {"operations": list(operations)}, 0.1)
        self.answer("notes", {"goal": words}, 0.02)
        self.session(0, [("user", words), ("assistant", "I will keep to that from here on. " * 8)])

    def try_command(self, command: str) -> str:
        """Returns what `tool-guard` answers to a command in a new session."""
        session = str(uuid.uuid4())
        path = self.transcripts / f"{session}.jsonl"
        payload = {"session_id": session, "transcript_path": str(path), "hook_event_name": "PreToolUse"}
        return self.run(
            "tool-guard", stdin=json.dumps({**payload, "tool_name": "Bash", "tool_input": {"command": command}})
        )

    def answer(self, task: str, answer: Json, usd: float) -> None:
        result = {"total_cost_usd": usd, "structured_output": answer}
        (self.box.home / "model/calls").mkdir(parents=True, exist_ok=True)
        (self.box.home / f"model/{task}.json").write_text(json.dumps(result))

    def transcript(self, *turns: tuple[int, str, str], session: str = "") -> str:
        """Writes a session, of which each turn has its days ago, its role and its text. Returns its id."""
        session, parent = session or str(uuid.uuid4()), None
        self.transcripts.mkdir(parents=True, exist_ok=True)
        with (self.transcripts / f"{session}.jsonl").open("w") as file:
            for days_ago, role, text in turns:
                time = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
                record = {"type": role, "message": {"content": text}, "timestamp": time, "gitBranch": "main"}
                record.update(cwd=str(self.box.project), parentUuid=parent, uuid=(parent := str(uuid.uuid4())))
                print(json.dumps(record), file=file)
        return session

    def session(self, days_ago: int, turns: list[tuple[str, str]]) -> None:
        session = str(uuid.uuid4())
        path = self.transcripts / f"{session}.jsonl"

        def hook(binary: str, event: str, **fields: str) -> None:
            payload = {"session_id": session, "transcript_path": str(path), "hook_event_name": event, **fields}
            self.run(binary, days_ago=days_ago, stdin=json.dumps(payload))

        hook("session-start", "SessionStart", source="startup")
        hook("prompt-recall", "UserPromptSubmit", prompt=turns[0][1])
        self.transcript(*[(days_ago, role, text) for role, text in turns], session=session)
        hook("capture-learnings", "PreCompact")
        hook("recharge-inject", "SessionStart", source="compact")
        hook("capture-learnings", "SessionEnd")
        self.run("claude-memory", "flush", days_ago=days_ago)
        self.run("claude-memory", "worker", "--wait", days_ago=days_ago)
