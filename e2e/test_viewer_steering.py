"""Rules and the review queue in the viewer."""

from playwright.sync_api import expect

from viewer import says, show

RULES = [
    "Always use pnpm",
    "Never deploy on a Friday",
    "Keep amounts in cents",
    "Write tests first",
    "Indent with tabs",
]


def test_a_rule_shows_its_record_and_is_switched_off_and_on(shop, page):
    shop.run("claude-memory", "remember", "Use pnpm.", "--before", "npm install", "--unless-has", "global")
    assert "deny" in shop.try_command("npm install")
    show(page, "Rules")
    rule = page.get_by_role("listitem")
    expect(rule).to_contain_text("before it runs npm install, unless the call has global.")
    expect(rule).to_contain_text("Acted 1 time: Claude followed it 1 time and went ahead 0 times.")
    rule.get_by_role("button", name="Switch off").press("Enter")
    says(page, "The rule is off.")
    assert shop.try_command("npm install") == ""
    page.keyboard.press("Enter")
    says(page, "The rule is on.")
    assert "deny" in shop.try_command("npm install")


def test_proposals_are_accepted_edited_and_rejected_and_one_that_came_later_is_left(shop, page):
    def propose(*rules):
        operations = [{"op": "add", "kind": "feedback", "text": f"{rule}.", "evidence": rule} for rule in rules]
        shop.propose("Some rules for this repo. " + ". ".join(rules) + ".", *operations)

    def proposal(words):
        return page.locator(".proposal").filter(has=page.locator("blockquote", has_text=words))

    propose(*RULES)
    show(page, "Review")
    expect(page.locator("#tab-Review")).to_have_text("Review 5")
    proposal("pnpm").get_by_text("Show the conversation").click()
    expect(proposal("pnpm").locator(".turn.own")).to_contain_text("Some rules for this repo.")

    proposal("Friday").get_by_role("button", name="Edit").click()
    page.get_by_label("The proposed entry").fill("Never deploy on a Friday afternoon.")
    proposal("pnpm").get_by_role("button", name="Accept").click()
    says(page, "Accepted")
    proposal("cents").get_by_role("button", name="Reject").click()
    says(page, "Rejected")
    page.get_by_role("button", name="Accept all").click()
    says(page, "You are editing")
    page.get_by_role("button", name="Save and accept").click()
    expect(page.locator(".proposal")).to_have_count(2)

    propose("Answer in British English")
    page.get_by_role("button", name="Accept all 2").click()
    expect(page.locator("#tab-Review")).to_have_text("Review 1")
    written = {line[2:-1] for line in shop.memory_md.read_text().splitlines() if line.startswith("- ")}
    assert written == {"Always use pnpm", "Never deploy on a Friday afternoon", "Write tests first", "Indent with tabs"}
