"""The viewer's sessions: by day, whole, and with what memcore added to them in the real client."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from mock_api import text, tool
from sandbox import Terminal, script, wait_until
from viewer import picture, says, show

CAUSE = "The invoice export hangs because cron holds advisory lock 7 while the worker waits for it."


def test_a_session_is_on_each_of_its_days_is_found_by_date_and_is_read_whole(shop, page):
    steps = [(2, role, f"Step {number}.") for number in range(150) for role in ("user", "assistant")]
    session = shop.transcript((9, "user", "Build partial refunds"), (9, "assistant", "Begun."), *steps)
    shop.transcript((5, "user", "Fix the tax rounding"), (5, "assistant", "Fixed."))
    show(page, "Sessions")
    titles = page.locator("a.title")
    expect(titles).to_have_text(["Build partial refunds", "Fix the tax rounding", "Build partial refunds"])

    page.get_by_role("button", name="Copy resume command").first.click()
    says(page, "Copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"cd '{shop.box.project}' && claude --resume {session}"

    titles.first.click()
    expect(page.locator(".turn")).to_have_count(302)
    expect(page.locator("h3:focus + .turn")).to_contain_text("Step 0.")
    page.reload()
    expect(page.locator("h3:focus + .turn")).to_contain_text("Step 0.")
    page.go_back()

    day = datetime.now(ZoneInfo(shop.env["TZ"])).date() - timedelta(days=4)
    page.get_by_label("Go to a date").fill(day.isoformat())
    expect(page.locator("main")).to_contain_text("There was no session on")
    page.reload()
    expect(titles).to_have_text(["Fix the tax rounding", "Build partial refunds"])


def test_a_session_of_the_real_client_shows_what_each_hook_added_and_why(page, box):
    box.configure("[learning]\nenabled = false\n")
    script(box.project / "check.sh", "[ -e ready ] || { echo \"Error: Cannot find module 'left-pad'\" >&2; exit 3; }")
    commands = [tool("Bash", {"command": command}) for command in ("sh check.sh", "touch ready", "sh check.sh")]
    box.api.replies = [*commands, text(CAUSE), text("The cart module has its new name.")]
    with Terminal(box, "--allowedTools", "Bash") as terminal:
        terminal.submit("Look into last night's incident.")
        terminal.wait("advisory lock 7")
        # Otherwise the brief would have the cause, and recall would not repeat it.
        terminal.submit("Rename the cart module.")
        terminal.wait("its new name")
    box.run("claude-memory", "index")
    (box.project / "ready").unlink()
    box.run("claude-memory", "remember", "Use pnpm.", "--before", "npm install")
    box.run("claude-memory", "remember", "Run the formatter.", "--before-finish", "*.go")

    write = tool("Write", {"file_path": str(box.project / "a.go"), "content": "package a"})
    box.api.replies = [commands[0], tool("Bash", {"command": "npm install"}), write, text("Done."), text("Formatted.")]
    with Terminal(box, "--allowedTools", "Bash", "Write") as terminal:
        terminal.submit("Why does the invoice export hang?")
        terminal.wait("Formatted.")
        terminal.submit("/compact")
        transcripts = box.config / "projects"
        wait_until(
            "the notes are recorded",
            lambda: any("END SESSION MEMORY" in path.read_text() for path in transcripts.glob("*/*.jsonl")),
            terminal.screen,
        )

    show(page, "Sessions")
    page.get_by_role("link", name="Why does the invoice export hang?").click()
    added = page.locator(".card > .injected")
    reasons = [
        "The session started",
        "matched the prompt: Why does the invoice export hang?",
        "error was met before: sh check.sh",
        "A rule held the call: npm install",
        "files that Claude had edited",
        "was compacted",
    ]
    expect(added.locator("> summary")).to_contain_text(reasons)
    expect(added.locator("> pre")).to_contain_text(
        ["MEMORY.md", CAUSE, "touch ready", "Use pnpm.", "formatter", "a.go"]
    )
    added.nth(1).locator("> summary").click()
    added.nth(1).get_by_text("Source of").first.click()
    expect(added.nth(1).locator(".turn.own")).to_contain_text(CAUSE)
    picture(page, "session")
