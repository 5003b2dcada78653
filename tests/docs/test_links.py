"""Every page of the manual can be reached, and every link leads somewhere."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link."""
    for target in re.findall(r"\]\(([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page.resolve(), anchor


def test_every_relative_link_leads_to_a_file_and_a_heading():
    found = [(page.name, file, anchor) for page in PAGES for file, anchor in links(page)]
    assert len(found) > len(PAGES)
    broken = [
        f"{name}: {file.name}#{anchor}"
        for name, file, anchor in found
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme = ROOT / "README.md"
    listed = {file for file, _ in links(readme)}
    assert [page.name for page in PAGES if page != readme and page.resolve() not in listed] == []


def test_the_pages_that_the_code_names_exist():
    sources = [file for pattern in ("src/*/*.[ch]", "web/*.js", "fleet/*.py") for file in ROOT.glob(pattern)]
    named = {name for file in sources for name in re.findall(r"\bdocs/[\w-]+\.md", file.read_text())}
    assert named and [name for name in named if not (ROOT / name).exists()] == []
