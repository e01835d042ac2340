"""Opens the viewer in headless Chromium. With SCREENSHOTS set to a folder, some pages are also saved there."""

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Locator, Page, expect, sync_playwright

from sandbox import script, stop, wait_until
from showcase import Showcase

expect.set_options(timeout=30_000)


@contextmanager
def open_viewer(shop: Showcase) -> Iterator[Page]:
    """Opens the address that the viewer gave the browser, and stops it with Ctrl-C. Any error on the page fails."""
    opened = shop.box.root / "opened"
    script(shop.box.root / "bin/xdg-open", f'echo "$1" >"{opened}"')
    command = [str(shop.binaries / "claude-memory"), "ui"]
    with subprocess.Popen(command, cwd=shop.box.project, env=shop.env, stdout=subprocess.DEVNULL) as viewer:
        try:
            wait_until("the viewer opens a browser", lambda: opened.exists() and opened.read_text().endswith("\n"))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), env={**shop.box.env})
                page = browser.new_page(viewport={"width": 1040, "height": 760})
                page.context.grant_permissions(["clipboard-read", "clipboard-write"])
                url = opened.read_text().strip()
                errors, messages, requests = list[object](), list[str](), list[str]()
                page.on("pageerror", lambda error: errors.append(error))
                page.on("console", lambda line: messages.append(line.text))
                page.on("request", lambda sent: requests.append(sent.url))
                page.goto(url)
                wait_for_view(page, "Memory")
                yield page
                errors += [text for text in messages if not re.search("status of 40[09]", text)]
                errors += [other for other in requests if not other.startswith(url.split("?")[0])]
                assert not errors and page.title() == "memcore", errors
        finally:
            stop(viewer, signal.SIGINT)
    assert viewer.returncode == 0


def wait_for_view(page: Page, view: str) -> None:
    expect(page.locator("main:not([aria-busy])")).to_have_attribute("data-shows", view)


def show(page: Page, view: str) -> None:
    page.get_by_role("navigation").get_by_role("link", name=view).click()
    wait_for_view(page, view)


def open_with(shop: Showcase, page: Page, memory_md: str) -> None:
    shop.memory_md.parent.mkdir(parents=True, exist_ok=True)
    shop.memory_md.write_text(memory_md)
    page.reload()
    wait_for_view(page, "Memory")


def entry(page: Page, words: str) -> Locator:
    return page.locator(".rows").get_by_role("link", name=words)


def button(page: Page, label: str) -> Locator:
    """Finds a button of the open entry."""
    return page.get_by_role("dialog").get_by_role("button", name=label, exact=True)


def edit(page: Page, text: str) -> Locator:
    """Types a new text for the open entry, and returns the field."""
    button(page, "Edit").click()
    field = page.get_by_label("The entry's text")
    field.fill(text)
    return field


def says(page: Page, words: str) -> None:
    expect(page.locator("#status")).to_contain_text(words)


def picture(page: Page, name: str) -> None:
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")
