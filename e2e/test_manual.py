"""The manual's links lead somewhere, and the README lists every page."""

import re
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
README = REPOSITORY / "README.md"
PAGES = sorted(REPOSITORY.glob("docs/*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))) if "://" not in link]


def anchors(page):
    """Lists the anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.is_file() and (not anchor or anchor in anchors(target))


def test_every_link_leads_to_a_file_and_a_heading():
    found = [(page, link) for page in [README, *PAGES] for link in links(page)]
    assert found and [f"{page.name}: {link}" for page, link in found if not leads_somewhere(page, link)] == []


def test_the_readme_links_every_page():
    linked = {REPOSITORY / link.partition("#")[0] for link in links(README)}
    assert PAGES and set(PAGES) - linked == set()
