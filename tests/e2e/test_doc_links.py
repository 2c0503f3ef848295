"""The links and the source paths in the README, the changelog and docs/ lead somewhere."""

import re

import pytest

from harness import SOURCE

PAGES = [SOURCE / "README.md", SOURCE / "CHANGELOG.md", *sorted(SOURCE.glob("docs/*.md"))]
FOLDERS = ("analysis base cli cmake docs json layer output rmt scripts settings simulator tests "
           "trace").split()

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_relative_links_resolve(page):
    links = re.findall(r"\]\(([^):]+)\)", prose(page))
    assert [link for link in links if not resolves(page, link)] == []


@each_page
def test_source_paths_exist(page):
    """Leaves out a path with capitals, which is a pattern, as in tests/fixtures/fuzz_TARGET."""
    paths = re.findall(rf"(?<![\w/.-])(?:{'|'.join(FOLDERS)})/[\w/.-]*\w", page.read_text())
    assert [path for path in paths if path.islower() and not (SOURCE / path).exists()] == []
