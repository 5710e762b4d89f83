"""Every link within the manual leads to a file, and to a heading in it."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_no_link_is_broken():
    links = [(page, page.parent / name if name else page, anchor)
             for pages in ("*.md", "example/*.md", "docs/**/*.md") for page in ROOT.glob(pages)
             for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose(page))]
    assert len(links) > 100
    assert [(page.name, target.name, anchor) for page, target, anchor in links
            if not target.exists() or anchor and anchor not in anchors(target)] == []
