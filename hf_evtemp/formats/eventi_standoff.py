"""The stand-off part of EVENTI: tokenised <TEXT>, and <TAGS> with character offsets into it.

Known from a public reader (valeriobasile/uinauil); no real file has been seen.
"""

import re
from bisect import bisect_left, bisect_right
from pathlib import Path

from lxml import etree

from ..document import Document
from .attributes import unread_attributes
from .cat import read_labels
from .detokenize import event_on_tokens, lay_out
from .source import located

_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.DOTALL
)


def is_standoff(content: bytes) -> bool:
    return b"<TAGS" in content and b"<TEXT" in content


def escape_ampersands(content: bytes) -> bytes:
    """Some files hold a bare `&`, which is one character of their text."""
    return _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", content)


def from_tree(root: etree._Element, path: Path) -> Document:
    text = (root.findtext("TEXT") or "").strip()
    document, spans = lay_out(path.stem, [line.split() for line in text.split("\n")])
    document.origin = str(path)
    starts, ends = [m.start() for m in re.finditer(r"\S+", text)], [m.end() for m in re.finditer(r"\S+", text)]
    for element in root.iterfind("TAGS/EVENT"):
        with located(path, element.sourceline):
            offsets = element.get("start", ""), element.get("end")
            if not all(offset is None or offset.removeprefix("-").isdecimal() for offset in offsets):
                raise ValueError(f"an event needs whole-number offsets, not {offsets[0]!r} and {offsets[1]!r}")
            start = int(offsets[0])
            end = start + 1 if offsets[1] is None else int(offsets[1])
            if start == end == -1:  # an event that consumes no text
                continue
            tokens = [span for span in spans[bisect_right(ends, start) : bisect_left(starts, end)] if span]
            if not tokens or start < 0 or end > len(text):
                raise ValueError(f"span {start}-{end} covers no token of its text of {len(text)} characters")
            event = event_on_tokens(document.text, tokens)
            read_labels(element, event)
        document.events.append(event)
        document.unread |= unread_attributes(element)
    document.unread |= {f"<{element.tag!s}>" for element in root.iterfind("TAGS/*") if element.tag != "EVENT"}
    document.events.sort(key=lambda event: (event.start, event.end))
    return document
