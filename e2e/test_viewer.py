"""Every view of the viewer: empty and full, light and dark, wide and narrow."""

from playwright.sync_api import expect

from showcase import MARKUP
from viewer import entry, open_with, picture, show

VIEWS = ["Memory", "Review", "Rules", "Search", "Sessions", "Changes", "Brief", "Usage"]


def test_every_view_of_an_empty_project_says_what_to_do(page):
    for view in VIEWS:
        show(page, view)
        expect(page.locator(".empty").first).to_be_visible()
        picture(page, f"empty-{view}")


def test_every_view_shows_the_work_in_light_and_dark_and_in_a_narrow_window(shop, page):
    shop.fill()
    shop.run("claude-memory", "remember", "Install packages with `pnpm`, never `npm`.", "--before", "npm install")
    words = "From now on, write commit messages in the imperative."
    shop.propose(words, {"op": "add", "text": "Write commit messages in the imperative.", "evidence": words})
    page.reload()
    wanted = {
        "Memory": ["of 200 lines", "of 25,000 characters", "pinned", "stale", "2 weeks ago", "British English"],
        "Review": ["Add an entry", words],
        "Rules": ["Reminds Claude before it runs npm install."],
        "Search": ["Search everything"],
        "Sessions": ["Start on partial refunds", "Left off:"],
        "Changes": ["by learning", "by you"],
        "Brief": ["of 750 tokens", "Recent sessions", "MEMORY.md already says the same."],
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


def test_usage_has_totals_and_each_day_as_text(shop, page):
    shop.answer("notes", {"goal": "Work."}, 0)
    for days_ago, usd in ((10, 1.0), (3, 0.5), (0, 0.25)):
        shop.answer("learn", {"operations": []}, usd)
        shop.session(days_ago, [("user", "Look at the cart. " * 5), ("assistant", "It is in order. " * 20)])
    show(page, "Usage")
    expect(page.locator(".totals").first.locator("strong")).to_have_text(["$0.25", "$0.75", "$1.75"])
    expect(page.locator("tbody td:first-of-type")).to_have_text(["$0.25", "$0.50", "$1.00", "$1.75"])


def test_markdown_is_formatted_and_loads_and_runs_nothing(shop, page):
    links = "[docs](https://example.com/a) [run](javascript:alert(1)) ![chart](https://example.com/b.png)"
    open_with(shop, page, f"- Use **bold** and `code`: {links}\n  1. first\n")
    entry(page, "Use bold").click()
    text = page.get_by_role("dialog").locator(".markdown")
    expect(text.locator("strong, code, ol > li")).to_have_text(["bold", "code", "first"])
    expect(text).to_contain_text("docs run chart")
    expect(text.get_by_role("link")).to_have_attribute("href", "https://example.com/a")
    assert page.locator("img").count() == 0


def test_stored_markup_is_text_and_what_lies_past_the_limits_is_marked(shop, page):
    shop.transcript((0, "user", MARKUP), (0, "assistant", f"<script>document.title='ran'</script>\n\n{MARKUP}"))
    open_with(shop, page, f"## {MARKUP}\n" + "".join(f"- Note {number}.\n" for number in range(199)) + f"- {MARKUP}\n")
    expect(page.locator(".unloaded")).to_contain_text("does not see 1 entry")
    for view in ("Memory", "Brief", "Sessions"):
        show(page, view)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0
    page.locator("a.title").click()
    expect(page.locator(".turns")).to_contain_text("<script>")
    assert page.locator("img, main script").count() == 0
    show(page, "Search")
    page.get_by_role("searchbox").fill("onerror")
    expect(page.locator(".hits")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_the_memories_that_compete_for_the_brief_are_formatted(shop, page):
    open_with(shop, page, "".join(f"- Note {number}.\n" for number in range(200)) + "- Run `make lint` **first**.\n")
    show(page, "Brief")
    expect(page.locator("td code")).to_have_text("make lint")
