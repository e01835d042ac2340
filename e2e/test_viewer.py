"""The viewer in headless Chromium. With SCREENSHOTS set to a folder, each view is also saved there."""

import os
import shutil
import signal
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from sandbox import stop, wait_until
from showcase import MARKUP, Showcase

VIEWS = ["Memory", "Search", "Sessions", "Changes", "Brief", "Usage"]
expect.set_options(timeout=30_000)


@pytest.fixture
def shop(empty):
    empty.run("git", "init", "-qb", "main")
    return Showcase(empty)


@pytest.fixture
def page(shop):
    """Opened at the address that the viewer gave the browser, and stopped with Ctrl-C."""
    opener, opened = shop.box.root / "bin/xdg-open", shop.box.root / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" >"{opened}"\n')
    opener.chmod(0o755)
    command = [shop.binaries / "claude-memory", "ui"]
    with subprocess.Popen(command, cwd=shop.box.project, env=shop.env, stdout=subprocess.DEVNULL) as viewer:
        try:
            wait_until("the viewer opens a browser", lambda: opened.exists() and opened.read_text().endswith("\n"))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), env=shop.box.env)
                page = browser.new_page(viewport={"width": 1040, "height": 760})
                url, faults = opened.read_text().strip(), []
                page.on("pageerror", lambda error: faults.append(error))
                page.on("console", lambda line: "status of 409" in line.text or faults.append(line.text))
                page.on("request", lambda sent: sent.url.startswith(url.split("?")[0]) or faults.append(sent.url))
                page.goto(url)
                yield page
                assert not faults and page.title() == "memcore"
        finally:
            stop(viewer, signal.SIGINT)
    assert viewer.returncode == 0


def show(page, view):
    page.get_by_role("link", name=view).click()
    expect(page.locator("main")).to_have_attribute("data-shows", view)


def picture(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")


def test_every_view_of_an_empty_project_says_what_to_do(page):
    for view in VIEWS:
        show(page, view)
        expect(page.locator(".empty").first).to_be_visible()
        picture(page, f"empty-{view}")


def test_every_view_shows_the_work_in_light_and_dark_and_in_a_narrow_window(shop, page):
    shop.fill()
    page.reload()
    wanted = {
        "Memory": ["of 200 lines", "of 25,000 characters", "pinned", "stale", "2 weeks ago", "British English"],
        "Search": ["Search everything"],
        "Sessions": ["Start on partial refunds", "Left off:", "Session memory"],
        "Changes": ["by learning", "by you"],
        "Brief": ["of 750 tokens", "Recent sessions", "DECISIONS.md: the client has loaded"],
        "Usage": ["Cap $2.00", "After compaction"],
    }
    backgrounds = set()
    for scheme, width in (("light", 1040), ("dark", 360)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 760})
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        for view, texts in wanted.items():
            show(page, view)
            for text in texts:
                expect(page.locator("main")).to_contain_text(text)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, view
            picture(page, f"{scheme}-{view}")
    assert len(backgrounds) == 2


def test_search_works_by_keyboard_as_you_type_and_opens_to_the_turns_around_a_hit(shop, page):
    shop.fill()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("advisory lock")
    expect(page.locator(".hits > li").first).to_contain_text("memory")
    page.get_by_label("Kind").select_option("message")
    expect(page.locator(".hits > li").first).to_contain_text("assistant")
    expect(page.locator("mark").first).to_have_text("advisory")
    page.locator(".hits summary").first.press("Enter")
    expect(page.locator(".turns")).to_contain_text("hangs every night")
    expect(page.locator(".turns")).to_contain_text("claude --resume")
    picture(page, "search")


def test_an_entry_shows_its_source_and_can_be_edited_pinned_archived_restored_and_forgotten(shop, page):
    shop.fill()
    page.reload()
    dialog, entry = page.get_by_role("dialog"), page.get_by_role("button", name="Install packages with")

    def press(label, outcome):
        entry.press("Enter")
        dialog.get_by_role("button", name=label, exact=True).first.press("Enter")
        expect(page.get_by_role("status")).to_contain_text(outcome)
        page.reload()

    entry.click()
    expect(dialog.locator("blockquote")).to_contain_text("we always use pnpm")
    dialog.get_by_role("textbox").fill("Install packages with pnpm 10, never npm.")
    dialog.get_by_role("button", name="Save").click()
    expect(entry).to_contain_text("pnpm 10")
    entry.click()
    expect(dialog.locator("ins").first).to_contain_text("10")
    picture(page, "entry")
    page.keyboard.press("Escape")

    press("Pin", "Pinned")
    assert "📌 Install packages" in shop.memory_md.read_text()
    press("Unpin", "Unpinned")
    press("Archive", "Archived")
    assert "pnpm" not in shop.memory_md.read_text()
    page.get_by_role("heading", name="Archive").click()
    entry = page.get_by_role("button", name="pnpm 10")
    press("Restore", "Restored")
    entry.click()
    dialog.get_by_role("button", name="Forget").click()
    expect(entry).to_be_hidden()
    page.get_by_role("status").get_by_role("button", name="Undo").click()
    expect(entry).to_be_visible()


def test_an_edit_to_an_entry_that_changed_meanwhile_is_refused_with_both_versions(shop, page):
    shop.run("claude-memory", "remember", "Staging listens on port 5000 behind the proxy.")
    page.reload()
    page.get_by_role("button", name="Staging").click()
    page.get_by_role("textbox").fill("Staging listens on port 6432 behind the proxy.")
    shop.memory_md.write_text(shop.memory_md.read_text().replace("5000", "7000"))
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".versions p")).to_contain_text(["7000", "6432"])
    assert "7000" in shop.memory_md.read_text()
    picture(page, "conflict")
    page.get_by_role("button", name="Save").click()
    wait_until("the edit is saved", lambda: "6432" in shop.memory_md.read_text())


def test_stored_markup_is_text_and_what_lies_past_the_limits_is_marked(shop, page):
    shop.memory_md.parent.mkdir(parents=True)
    shop.memory_md.write_text(
        f"## {MARKUP}\n" + "".join(f"- Note {number}.\n" for number in range(199)) + f"- {MARKUP}\n"
    )
    page.reload()
    expect(page.locator(".unloaded")).to_contain_text("does not see 1 entry")
    for view in ("Memory", "Brief"):
        show(page, view)
        expect(page.locator("main")).to_contain_text(MARKUP)
    show(page, "Search")
    page.get_by_role("searchbox").fill("onerror")
    expect(page.locator(".hits")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def open_with(shop, page, index):
    shop.memory_md.parent.mkdir(parents=True, exist_ok=True)
    shop.memory_md.write_text(index)
    page.reload()


def press(page, label):
    page.get_by_role("dialog").get_by_role("button", name=label, exact=True).click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_the_bars_undo_takes_back_its_own_change_and_not_what_was_learnt_since(shop, page):
    open_with(shop, page, "- Staging is on 8443.\n")
    page.get_by_role("button", name="Staging").click()
    press(page, "Archive")
    words = "We always use pnpm in this repo, never npm."
    (shop.box.home / "model/calls").mkdir(parents=True)
    shop.answer("learn", {"operations": [{"op": "add", "text": "Always use pnpm.", "evidence": words}]}, 0.1)
    shop.answer("notes", {"goal": words}, 0.02)
    shop.session(0, [("user", words), ("assistant", "I will keep to that from here on. " * 8)])
    assert "pnpm" in shop.memory_md.read_text()
    page.get_by_role("status").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status").get_by_role("button")).to_have_count(0)
    assert "Staging" in shop.memory_md.read_text() and "pnpm" in shop.memory_md.read_text()


def test_adding_a_word_to_an_entry_with_a_password_changes_only_that_word(shop, page):
    index = "- Staging takes DB_PASSWORD=Zx81kQp27L for now.\n"
    open_with(shop, page, index)
    page.get_by_role("button", name="Staging").click()
    field = page.get_by_role("textbox")
    field.fill(field.input_value().replace("takes", "still takes"))
    press(page, "Save")
    expect(page.locator("main")).to_contain_text("still takes DB_PASSWORD=[redacted]")
    assert shop.memory_md.read_text() == index.replace("takes", "still takes")


def test_editing_the_second_of_two_equal_lines_leaves_the_first(shop, page):
    open_with(shop, page, "## Staging\n- Port 80.\n\n## Production\n- Port 80.\n")
    page.get_by_role("button", name="Port 80").nth(1).click()
    page.get_by_role("textbox").fill("Port 443.")
    press(page, "Save")
    assert shop.memory_md.read_text() == "## Staging\n- Port 80.\n\n## Production\n- Port 443.\n"


def test_an_open_entry_stays_that_of_its_project_when_back_leads_to_another(shop, page):
    blog = shop.box.root / "blog"
    blog.mkdir()
    shop.run("claude-memory", "remember", "--project", str(blog), "Use pnpm.")
    open_with(shop, page, "- Use pnpm.\n- Only in the shop.\n")
    expect(page.locator("main")).to_contain_text("Only in the shop.")
    page.locator("#project").select_option(index=1)
    expect(page.locator("main")).not_to_contain_text("Only in the shop.")
    page.get_by_role("button", name="Use pnpm").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.locator("main")).to_contain_text("Only in the shop.")
    press(page, "Archive")
    assert "pnpm" in shop.memory_md.read_text()
    assert "pnpm" not in shop.run("claude-memory", "show", "--project", str(blog))


def test_undoing_an_addition_that_was_edited_since_says_so_and_lists_no_removal(shop, page):
    shop.run("claude-memory", "remember", "Staging listens on port 5000 behind the proxy.")
    shop.memory_md.write_text(edited := shop.memory_md.read_text().replace("5000", "7000"))
    show(page, "Changes")
    addition = page.get_by_role("listitem").filter(has_text="Change 1")
    addition.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("Nothing of change 1 was left to undo.")
    expect(page.get_by_role("status")).to_contain_text("left as it now is: - Staging listens on port 5000")
    expect(addition).to_contain_text("undone")
    expect(page.locator("main")).not_to_contain_text("removed")
    assert shop.memory_md.read_text() == edited
