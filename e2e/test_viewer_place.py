"""The viewer keeps the user's place, their focus and what they have typed, and one gesture acts once."""

from playwright.sync_api import expect

from viewer import button, edit, entry, open_with, picture, says, show, wait_for_view

LONG_LIST = "".join(f"- Note {number} is about {'tax' if number % 50 else 'refunds'}.\n" for number in range(150))
CAUSE = "The old cron job still held advisory lock 7."


def test_a_search_with_its_filters_and_its_open_hit_survives_back_reload_and_a_change_of_tab(shop, page):
    shop.transcript((2, "user", "The export hangs every night. Why?"), (2, "assistant", CAUSE))
    open_with(shop, page, "- Exports take an advisory lock.\n")
    page.keyboard.type("/advisory lock")
    expect(page.locator(".hits > li")).to_have_count(2)
    page.get_by_label("Kind").select_option("message")
    page.get_by_label("Exact text").check()
    expect(page.locator(".hits > li")).to_have_count(1)
    expect(page.locator("mark")).to_have_text(["advisory lock"])
    page.locator(".hits summary").press("Enter")

    def is_as_it_was():
        wait_for_view(page, "Search")
        expect(page.get_by_role("searchbox")).to_have_value("advisory lock")
        expect(page.get_by_label("Kind")).to_have_value("message")
        expect(page.get_by_label("Exact text")).to_be_checked()
        expect(page.locator(".hits .turns")).to_contain_text("hangs every night")

    is_as_it_was()
    picture(page, "search")
    page.reload()
    is_as_it_was()
    whole = page.get_by_role("link", name="Read the whole session")
    whole.press("Enter")
    expect(page.locator(".turn:focus")).to_contain_text(CAUSE)
    page.go_back()
    is_as_it_was()
    expect(whole).to_be_focused()
    show(page, "Usage")
    show(page, "Search")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.press("Escape")
    is_as_it_was()


def test_a_filter_and_the_open_entry_are_in_the_address(shop, page):
    open_with(shop, page, LONG_LIST + "- 📌 Refunds need a reason.\n")
    page.get_by_label("Filter entries").fill("REFUNDS note")
    expect(entry(page, "")).to_have_count(3)
    expect(page.locator("main")).to_contain_text("3 of 151 entries")
    entry(page, "Note 50").click()
    page.reload()
    expect(page.get_by_role("dialog")).to_contain_text("Note 50")
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(entry(page, "")).to_have_count(3)
    page.get_by_label("Filter entries").fill("refunds")
    page.get_by_label("Which entries").select_option("pinned")
    expect(entry(page, "")).to_contain_text(["Refunds need a reason."])
    expect(entry(page, "")).to_have_count(1)


def test_a_change_of_project_keeps_the_filter_and_back_returns_to_the_first(shop, page):
    blog = shop.box.root / "blog"
    blog.mkdir()
    shop.run("claude-memory", "remember", "--project", str(blog), "The blog uses yarn.")
    open_with(shop, page, "- The shop uses pnpm.\n- Never deploy on a Friday.\n")
    page.get_by_label("Filter entries").fill("uses")
    projects = page.get_by_label("Project", exact=True)
    projects.select_option(index=1)
    expect(entry(page, "").locator("p")).to_have_text(["The blog uses yarn."])
    page.go_back()
    expect(entry(page, "").locator("p")).to_have_text(["The shop uses pnpm."])
    expect(projects.locator("option:checked")).to_contain_text("my_shop")


def test_focus_stays_deep_in_a_long_list_whatever_is_done_to_the_entry(shop, page):
    open_with(shop, page, LONG_LIST)

    def is_at(words):
        expect(entry(page, words)).to_be_focused()
        expect(entry(page, words)).to_be_in_viewport()

    entry(page, "Note 140 ").press("Enter")
    expect(button(page, "Edit")).to_be_focused()
    page.keyboard.press("Escape")
    is_at("Note 140 ")

    page.keyboard.press("Enter")
    button(page, "Pin").press("Enter")
    expect(button(page, "Unpin")).to_be_focused()
    edit(page, "Another wording altogether.").press("Control+Enter")
    says(page, "Edited")
    page.keyboard.press("Escape")
    is_at("Another wording")

    page.keyboard.press("Enter")
    button(page, "Archive").press("Enter")
    says(page, "Archived")
    is_at("Note 141 ")
    page.reload()
    is_at("Note 141 ")


def test_typed_text_outlasts_pin_escape_a_change_of_tab_and_a_reload(shop, page):
    open_with(shop, page, "- Staging is on 8443.\n")
    page.get_by_label("New entry").fill("Half a thought")
    entry(page, "Staging").click()
    field = edit(page, "Staging is on 9443.")
    button(page, "Pin").click()
    says(page, "Pinned")
    expect(field).to_have_value("Staging is on 9443.")
    page.keyboard.press("Escape")
    expect(entry(page, "Staging")).to_contain_text("not saved")
    show(page, "Usage")
    page.reload()
    show(page, "Memory")
    expect(page.get_by_label("New entry")).to_have_value("Half a thought")
    entry(page, "Staging").click()
    expect(field).to_be_focused()
    page.keyboard.press("Control+Enter")
    says(page, "Edited")
    assert shop.memory_md.read_text() == "- 📌 Staging is on 9443.\n"

    edit(page, "A slip.")
    button(page, "Discard").click()
    page.keyboard.press("Escape")
    expect(page.locator("main")).not_to_contain_text("saved")


def test_a_double_click_acts_once_whether_the_answer_is_slow_or_quick(shop, page):
    open_with(shop, page, "- Staging is on 8443.\n")
    entry(page, "Staging").dblclick()
    held = []
    page.route("**/api/change", lambda route: held.append(route))
    with page.expect_request("**/api/change"):
        button(page, "Pin").dblclick()
    page.keyboard.press("Enter")
    # A round trip, after which the browser has reported any second request.
    page.evaluate("fetch('/api/usage' + location.search).then(() => null)")
    assert len(held) == 1
    held[0].continue_()
    says(page, "Pinned")

    # The second click arrives after the answer, and lands on Unpin.
    button(page, "Unpin").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.evaluate("fetch('/api/usage' + location.search).then(() => null)")
    assert len(held) == 1 and "📌" in shop.memory_md.read_text()


def test_a_second_click_that_lands_beside_any_control_leaves_the_focus(shop, page):
    open_with(shop, page, "- Staging is on 8443.\n")
    entry(page, "Staging").click()
    button(page, "Edit").click()
    page.get_by_text("Ctrl+Enter saves").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.get_by_label("The entry's text")).to_be_focused()

    page.get_by_role("heading", name="Where it came from").dblclick(position={"x": 10, "y": 8})
    assert page.evaluate("getSelection().toString()").strip().lower() == "where"


def test_what_was_unfolded_stays_open_behind_an_entry_and_the_bars_undo_gives_the_focus_back(shop, page):
    open_with(shop, page, LONG_LIST)
    entry(page, "Note 140 ").click()
    button(page, "Archive").click()
    page.locator("#status").get_by_role("button", name="Undo").click()
    says(page, "Undid")
    expect(entry(page, "Note 141 ")).to_be_focused()

    entry(page, "Note 141 ").click()
    button(page, "Archive").click()
    says(page, "Archived")
    page.get_by_role("heading", name="Archive").click()
    entry(page, "Note 141 ").click()
    button(page, "Close").click()
    expect(entry(page, "Note 141 ")).to_be_focused()
    expect(entry(page, "Note 141 ")).to_be_in_viewport()


def test_typed_text_can_still_be_copied_when_the_server_no_longer_answers(shop, page):
    open_with(shop, page, "- Staging is on 8443.\n")
    page.get_by_label("New entry").fill("Half a thought")
    entry(page, "Staging").click()
    edit(page, "Staging is on 9443.")
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()) }")
    page.keyboard.press("Escape")
    expect(page.get_by_role("alert")).to_contain_text("The viewer has stopped.")
    expect(page.locator("main pre")).to_have_text(["Staging is on 9443.", "Half a thought"])
