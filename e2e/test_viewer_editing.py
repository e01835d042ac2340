"""Adding, editing and undoing in the viewer."""

from playwright.sync_api import expect

from viewer import button, edit, entry, open_with, picture, says, show

PNPM = "We always use pnpm in this repo, never npm."
ADD_PNPM = {"op": "add", "text": "Always use pnpm.", "evidence": PNPM}


def test_an_entry_shows_its_source_and_can_be_edited_pinned_archived_restored_and_forgotten(shop, page):
    shop.learn(PNPM, ADD_PNPM)
    page.reload()
    dialog = page.get_by_role("dialog")
    entry(page, "Always use pnpm").click()
    expect(dialog.locator("blockquote")).to_have_text(PNPM)
    edit(page, "Always use pnpm 10.").press("Control+Enter")
    expect(dialog.locator("ins").first).to_contain_text("10")
    picture(page, "entry")

    for label, outcome, line in (("Pin", "Pinned", "- 📌 Always"), ("Unpin", "Unpinned", "- Always")):
        button(page, label).click()
        says(page, outcome)
        assert line in shop.memory_md.read_text()
    button(page, "Archive").click()
    says(page, "Archived")
    assert "pnpm" not in shop.memory_md.read_text()
    page.get_by_role("heading", name="Archive").click()
    entry(page, "pnpm 10").click()
    button(page, "Restore").click()
    button(page, "Forget").click()
    says(page, "Forgotten")
    assert "pnpm" not in shop.memory_md.read_text()
    page.keyboard.press("Control+z")
    says(page, "change")
    assert "pnpm 10" in shop.memory_md.read_text()


def test_an_entry_is_added_by_keyboard_and_the_form_is_ready_for_the_next(shop, page):
    field = page.get_by_label("New entry")
    field.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("nothing to remember")
    page.get_by_label("Kind of entry").select_option("decision")
    page.get_by_label("Pin it").check()
    expect(page.get_by_text("lines will be joined")).to_be_hidden()
    field.fill("Queue exports\nin Postgres.")
    expect(page.get_by_text("lines will be joined")).to_be_visible()
    field.press("Control+Enter")
    expect(entry(page, "Queue exports")).to_contain_text("pinned")
    expect(field).to_be_focused()
    expect(field).to_be_empty()
    assert "- 📌 Queue exports in Postgres." in shop.memory_md.read_text().split("## Decisions")[1]

    says(page, "Added")
    page.keyboard.press("Control+z")
    says(page, "Undid")
    expect(entry(page, "Queue exports")).to_have_count(0)


def test_an_entry_of_several_lines_and_a_topic_file_are_edited_and_show_as_diffs(shop, page):
    index = "- [Deploy](deploy.md) — the steps:\n  1. Build\n  2. Push\n"
    open_with(shop, page, index)
    topic = shop.memory_md.with_name("deploy.md")
    topic.write_text(text := "---\nname: deploy\n---\n\n" + "".join(f"Step {number}.\n" for number in range(30)))
    entry(page, "Deploy").click()
    button(page, "Edit the file").click()
    field = page.get_by_label("The topic file's text")
    field.fill(field.input_value().replace("Step 15.", "Step fifteen."))
    # Saving the entry gives it another id, and the file's draft goes along.
    edit(page, index.removeprefix("- ").replace("Push", "Tag"))
    button(page, "Save").click()
    says(page, "Edited")
    button(page, "Save the file").click()
    expect(button(page, "Edit the file")).to_be_focused()
    assert shop.memory_md.read_text() == index.replace("Push", "Tag")
    assert topic.read_text() == text.replace("15", "fifteen")

    page.keyboard.press("Escape")
    show(page, "Changes")
    expect(page.locator("main del")).to_have_text(["15.", "Push"])
    expect(page.locator("main ins")).to_have_text(["fifteen.", "Tag"])
    expect(page.locator("main")).not_to_contain_text("Step 25")


def test_an_edit_to_an_entry_that_changed_meanwhile_is_refused_with_both_versions(shop, page):
    open_with(shop, page, "- Staging listens on port 5000 behind the proxy.\n")
    entry(page, "Staging").click()
    edit(page, "Staging listens on port 6432 behind the proxy.")
    shop.memory_md.write_text(shop.memory_md.read_text().replace("5000", "7000"))
    # The entry has another id now, and the list still leads to the draft.
    page.keyboard.press("Escape")
    page.reload()
    page.get_by_role("link", name="6432").click()
    button(page, "Save").click()
    expect(page.locator(".versions p")).to_contain_text(["7000", "6432"])
    assert "7000" in shop.memory_md.read_text()
    picture(page, "conflict")
    button(page, "Save").click()
    says(page, "Edited")
    assert shop.memory_md.read_text() == "- Staging listens on port 6432 behind the proxy.\n"


def test_the_bars_undo_takes_back_its_own_change_and_not_what_was_learnt_since(shop, page):
    open_with(shop, page, "- Staging is on 8443.\n")
    entry(page, "Staging").click()
    button(page, "Archive").click()
    says(page, "Archived")
    shop.learn(PNPM, ADD_PNPM)
    assert "pnpm" in shop.memory_md.read_text()
    page.locator("#status").get_by_role("button", name="Undo").click()
    expect(page.locator("#status").get_by_role("button")).to_have_count(0)
    assert "Staging" in shop.memory_md.read_text() and "pnpm" in shop.memory_md.read_text()


def test_adding_a_word_to_an_entry_with_a_password_changes_only_that_word(shop, page):
    index = "- Staging takes DB_PASSWORD=Zx81kQp27L for now.\n"
    open_with(shop, page, index)
    entry(page, "Staging").click()
    edit(page, "Staging still takes DB_PASSWORD=[redacted] for now.").press("Control+Enter")
    expect(page.locator("main")).to_contain_text("still takes DB_PASSWORD=[redacted]")
    assert shop.memory_md.read_text() == index.replace("takes", "still takes")


def test_editing_the_second_of_two_equal_lines_leaves_the_first(shop, page):
    open_with(shop, page, "## Staging\n- Port 80.\n\n## Production\n- Port 80.\n")
    entry(page, "Port 80").nth(1).click()
    edit(page, "Port 443.").press("Control+Enter")
    says(page, "Edited")
    assert shop.memory_md.read_text() == "## Staging\n- Port 80.\n\n## Production\n- Port 443.\n"


def test_a_memory_hit_opens_its_entry_in_its_own_project(shop, page):
    blog = shop.box.root / "blog"
    blog.mkdir()
    shop.run("claude-memory", "remember", "--project", str(blog), "Use pnpm.")
    open_with(shop, page, "- Use pnpm.\n")
    show(page, "Search")
    page.get_by_label("All projects").check()
    page.get_by_role("searchbox").fill("pnpm")
    page.locator(".hits").get_by_role("link", name=str(blog)).click()
    button(page, "Archive").click()
    says(page, "Archived")
    assert "pnpm" in shop.memory_md.read_text()
    assert "pnpm" not in shop.run("claude-memory", "show", "--project", str(blog))


def test_undoing_an_addition_that_was_edited_since_says_so_and_lists_no_removal(shop, page):
    shop.run("claude-memory", "remember", "Staging listens on port 5000 behind the proxy.")
    shop.memory_md.write_text(edited := shop.memory_md.read_text().replace("5000", "7000"))
    show(page, "Changes")
    addition = page.locator("#change-1")
    addition.get_by_role("button", name="Undo").click()
    says(page, "Nothing of change 1 was left to undo.")
    says(page, "changed or removed later: - Staging listens on port 5000")
    expect(addition).to_contain_text("undone")
    expect(addition).to_be_focused()
    expect(page.locator("main")).not_to_contain_text("removed")
    assert shop.memory_md.read_text() == edited


def test_an_entry_that_was_deleted_during_an_edit_can_be_restored_and_saved(shop, page):
    open_with(shop, page, "- Use pnpm.\n- Staging is on 8443.\n")
    entry(page, "Staging").click()
    field = edit(page, "Staging is on 9443.")
    shop.memory_md.write_text("- Use pnpm.\n")
    field.press("Control+Enter")
    says(page, "Restore it, then save again.")
    button(page, "Restore").click()
    says(page, "Restored")
    button(page, "Save").click()
    says(page, "Edited")
    assert "9443" in shop.memory_md.read_text() and "8443" not in shop.memory_md.read_text()


def test_opening_an_entry_that_was_changed_by_hand_brings_the_list_up_to_date(shop, page):
    open_with(shop, page, "- Staging listens on port 5000 behind the proxy.\n")
    shop.memory_md.write_text(shop.memory_md.read_text().replace("5000", "7000"))
    entry(page, "5000").click()
    button(page, "Close").click()
    expect(entry(page, "7000")).to_be_focused()


def test_a_long_topic_file_is_edited_from_its_top_and_takes_no_keys_while_it_is_saved(shop, page):
    open_with(shop, page, "- [Deploy](deploy.md) — the steps\n")
    shop.memory_md.with_name("deploy.md").write_text("A step.\n\n" * 200)
    entry(page, "Deploy").click()
    button(page, "Edit the file").click()
    field = page.get_by_label("The topic file's text")
    expect(field).to_be_in_viewport(ratio=0.99)

    held = []
    page.route("**/api/change", lambda route: held.append(route))
    page.keyboard.type("First. ")
    with page.expect_request("**/api/change"):
        page.keyboard.press("Control+Enter")
    expect(field).not_to_be_editable()
    page.evaluate("fetch('/api/usage' + location.search).then(() => null)")
    held[0].fulfill(status=400, body="The disk is full.")
    expect(field).to_be_editable()


def test_a_refusal_below_a_long_text_comes_into_view_and_ends_the_last_good_news(shop, page):
    open_with(shop, page, "- [Deploy](deploy.md) — the steps\n")
    topic = shop.memory_md.with_name("deploy.md")
    topic.write_text("A step.\n" * 100)
    entry(page, "Deploy").click()
    button(page, "Pin").click()
    says(page, "Pinned")
    button(page, "Edit the file").click()
    page.keyboard.type("First. ")
    topic.write_text("Another step.\n" * 100)
    page.get_by_label("The topic file's text").evaluate("field => field.scrollIntoView(false)")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#status")).to_be_empty()
