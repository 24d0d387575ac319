"""What the manual names must exist: pages, headings, files and flags."""

import re

from manual import PAGES, anchors_of, blocks_of, prose_of
from processes import PROJECT, run_henge

FOLDERS = "actors|apps|base|cmake|docs|ingest|messages|packaging|query|scripts|segment|storage|tests"
COMMANDS = ("", "serve", "load", "sql", "query", "repl", "export", "import")
# Their flags are mostly those of the scripts and of other programs.
PAGES_FOR_DEVELOPERS = {"benchmark", "install", "testing"}


def links_of(page):
    """The file and the anchor of each link that stays within the project."""
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose_of(page)):
        if "://" not in target:
            yield (page.parent / target).resolve() if target else page, anchor


def test_each_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name} -> {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_leads_to_each_page():
    assert set(PAGES[1:]) - {file for file, _ in links_of(PAGES[0])} == set()


def test_each_path_of_the_project_exists():
    path = re.compile(rf"(?<![\w/.:-])(?:{FOLDERS})/[\w./*-]*(?<!\.)")
    missing = [
        f"{page.name}: {name}"
        for page in PAGES
        for code in [*re.findall("`([^`]+)`", prose_of(page)), *(block.text for block in blocks_of(page))]
        for name in path.findall(code)
        if not any(PROJECT.glob(name))
    ]
    assert missing == []


def test_the_manual_and_the_help_have_the_same_flags(tmp_path):
    flag = re.compile(r"--[a-z][a-z0-9-]+")
    helps = "".join(run_henge(*command.split(), "--help", folder=tmp_path).stdout for command in COMMANDS)
    pages = [page for page in PAGES if page.stem not in PAGES_FOR_DEVELOPERS]
    spans = [span for page in pages for span in re.findall("`([^`]+)`", prose_of(page))]
    spans += [span for page in pages for span in re.findall(r"(?m)^henge .*", page.read_text())]
    named = {name for span in spans if span.startswith(("--", "henge ")) for name in flag.findall(span)}
    # That one is curl's.
    assert named - {"--data-binary"} == set(flag.findall(helps))
