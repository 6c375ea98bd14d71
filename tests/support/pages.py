"""The manual's pages as Markdown: their code blocks, links and anchors."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


class Block(NamedTuple):
    language: str
    code: str
    line: int  # of its opening fence
    runs: bool  # false below a `<!-- not run: reason -->` line
    shown: str | None = None  # its output, where the page shows it


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    """Output is shown in a `console` block below its `$` line, or in a plain block that directly follows a command."""
    tokens = _tokens(page)
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if token.type != "fence" or not token.info:
            continue
        block = Block(token.info, token.content, token.map[0] + 1, not (before and "<!-- not run" in before.content))
        if token.info == "console":
            for part in re.split(r"^\$ ", token.content.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                command, _, shown = part.partition("\n")
                yield block._replace(language="sh", code=command, shown=shown)
        else:
            yield block._replace(shown=after.content if after and after.type == "fence" and not after.info else None)


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def links(page):
    return [link for child in _inline(page) if (link := child.attrs.get("href") or child.attrs.get("src"))]


def inline_code(page):
    return [child.content for child in _inline(page) if child.type == "code_inline"]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = _tokens(page)
    headings = [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
