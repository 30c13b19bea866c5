"""The README and the manual's pages, which are found and not listed."""

import re
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
DOCS = PROJECT / "docs"
PAGES = [PROJECT / "README.md", *sorted(DOCS.rglob("*.md"))]
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.M | re.S)


def blocks_of(page):
    return blocks_in(page.read_text(encoding="utf-8"))


def blocks_in(markdown):
    """Each fenced block's language and text."""
    found = FENCED.findall(markdown)
    return [(language, re.sub(f"(?m)^{indent}", "", text)) for indent, language, text in found]


def prose_of(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))
