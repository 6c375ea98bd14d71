"""Find keywords as whole words, in any letter case and spelling, in one pass over a text."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

from ..document import Span
from ..errors import EvtempError
from .months import is_the_month

# A match stays when its event probability reaches the model's `keyword_threshold`, or else this.
DEFAULT_THRESHOLD = 0.1

_LISTS = {"unrest": Path(__file__).with_name("unrest.txt")}
_LONGEST = 200  # characters in a keyword
_SAME = dict.fromkeys("’‘ʼ´", "'") | dict.fromkeys("\u2010\u2011", "-")
_JOINERS = "\u00ad\u200c\u200d\u2060\ufeff"
# What changes length when folded: combining accents, invisible joiners, ligatures, and a dotted capital I.
_UNEVEN = re.compile(f"[\u0300-\u036f{_JOINERS}\ufb00-\ufb06\u0130]{{1,8}}")
_PLAIN = dict.fromkeys(map(ord, _JOINERS)) | {0x130: "i"}
# How the parts of a keyword may be joined. Lines may wrap at a hyphen.
_GAPS = {" ": r"(?:\s++|-\s*+)", "-": r"-(?:[^\S\r\n]*+[\r\n]\s*+)?+", "'": r"'\s*+"}


def keyword_list(keywords: str | Iterable[str]) -> tuple[str, ...]:
    """Words and phrases, in a list or between commas, in one spelling and order."""
    entries = keywords.split(",") if isinstance(keywords, str) else keywords
    found = tuple(sorted({" ".join(_fold(entry)[0].split()).replace("! ", "!") for entry in entries} - {""}))
    if not found or not all(any(map(str.isalnum, entry)) and len(entry) <= _LONGEST for entry in found):
        raise EvtempError(f"--keywords takes {', '.join(_LISTS)}, or words and phrases of up to {_LONGEST} characters")
    if wildcard := next((entry for entry in found if "*" in entry), None):
        raise EvtempError(f"--keywords matches whole words: in place of {wildcard!r}, list its forms")
    if all(entry.startswith("!") for entry in found):
        raise EvtempError(f"--keywords needs a word to find, and {found[0]!r} only hides one")
    return found


@lru_cache(8)
def matcher(keywords: tuple[str, ...]) -> Callable[[str], list[Span]]:
    """For what `keyword_list` gave, a function from a text to its matches, which never overlap."""
    entries = [entry for keyword in keywords for entry in _expand(keyword)]
    # The user's own entries overrule a list's, either way.
    wanted = {entry for entry in entries if not entry.startswith("!") and f"!{entry}" not in keywords}
    hidden = {entry[1:] for entry in entries if entry.startswith("!")} - wanted
    pattern = re.compile(rf"(?<![^\W_]){_tree_pattern(wanted | set(_typed_accents(wanted)), hidden)}")

    def find(text: str) -> list[Span]:
        folded, original = _fold(text)
        spans = []
        for match in pattern.finditer(folded):
            start, end = match.span()
            if match.lastindex or (folded[end - 1] == "'" and folded[start - 1 : start] == "'"):
                continue  # hidden, or a quotation that only looks like a typed accent
            start = original(start)
            end = start + len(text[start : original(end)].rstrip(_JOINERS))
            if match[0] != "march" or not is_the_month(text, start, end):
                spans.append((start, end))
        return spans

    return find


def _expand(keyword: str) -> list[str]:
    if keyword not in _LISTS:
        return [keyword]
    lines = _LISTS[keyword].read_text(encoding="utf-8").splitlines()
    entries = keyword_list(",".join(line for line in lines if not line.startswith("#")))
    return [
        "!" * entry.startswith("!") + " ".join(words)
        for entry in entries
        for words in product(*(choices.split("|") for choices in entry.lstrip("!").split()))
    ]


def _typed_accents(keywords: set[str]) -> Iterator[str]:
    """A final Italian accent may be typed as an apostrophe."""
    for keyword in keywords:
        bare = keyword[:-1] + unicodedata.normalize("NFD", keyword[-1])[0]
        if keyword[-1] in "àèéìòù" and bare not in keywords:
            yield f"{bare}'"


def _tree_pattern(wanted: set[str], hidden: set[str]) -> str:
    """Keywords that share a prefix share a branch, so their number hardly matters. A hidden one ends in a group."""
    tree: dict[str, Any] = {}
    for keyword in sorted(wanted | hidden):
        node = tree
        for character in keyword:
            node = node.setdefault(character, {})
        node[""] = "" if keyword in wanted else "()"

    def branch(node: dict[str, Any]) -> str:
        options = []
        for character, rest in node.items():
            if character:
                inside = character in _GAPS and list(rest) != [""]
                options.append((_GAPS[character] if inside else re.escape(character)) + branch(rest))
        if "" in node:  # last, so that the longest match wins
            options.append(rf"(?![^\W_]|[\u0300-\u036f]){node['']}")
        return options[0] if len(options) == 1 else f"(?:{'|'.join(options)})"

    return branch(tree)


def _fold(text: str) -> tuple[str, Callable[[int], int]]:
    """The text in lower case and one spelling, and a function from its offsets to the text's own."""
    pieces: list[str] = []
    offsets, shifts, copied = [0], [0], 0
    for uneven in () if text.isascii() else _UNEVEN.finditer(text):
        # With the letter before, which takes the accent.
        start = max(copied, uneven.start() - bool(unicodedata.combining(uneven[0][0])))
        even = unicodedata.normalize("NFKC", text[start : uneven.end()].translate(_PLAIN))
        pieces += [text[copied:start], even]
        copied = uneven.end()
        shifts.append(shifts[-1] + copied - start - len(even))
        offsets.append(copied - shifts[-1])
    folded = ("".join(pieces) + text[copied:]).lower()
    for character, same in _SAME.items():
        folded = folded.replace(character, same)
    return folded, lambda offset: offset + shifts[bisect_right(offsets, offset) - 1]
