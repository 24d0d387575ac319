"""The manual's pages, taken apart into fenced blocks and prose."""

import re
from dataclasses import dataclass

from processes import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
FENCED = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str


def blocks_of(page):
    text = page.read_text()
    lines = {found: text.count("\n", 0, found.start()) + 1 for found in FENCED.finditer(text)}
    return [Block(f"{page.name}:{line}", *found.groups()) for found, line in lines.items()]


def prose_of(page):
    return FENCED.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them: a heading that comes again gets a number."""
    anchors, headings = set(), []
    for heading in re.findall(r"(?m)^#+ (.*)", prose_of(page)):
        name = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        anchors.add(f"{name}-{headings.count(name)}" if name in headings else name)
        headings.append(name)
    return anchors


def shows(printed, shown):
    """Whether a page that has `shown` tells the truth. White space is free, and `...` stands for anything."""
    parts = "".join(shown.split()).split("...")
    return re.fullmatch(".*".join(map(re.escape, parts)), "".join(printed.split())) is not None
