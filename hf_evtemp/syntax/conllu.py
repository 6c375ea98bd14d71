"""Read the trees of a CoNLL-U file, and say on which line one is wrong."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ..errors import EvtempError, InputError
from .passages import make_plain
from .sentence import ROOT, ParsedSentence, Span

_COLUMNS = 10
_RANGE = re.compile(r"\d+-(\d+)")
_EMPTY_NODE = re.compile(r"\d+\.\d+")


def read_conllu(path: Path) -> Iterator[tuple[str, ParsedSentence]]:
    """Yield each sentence's plain text with no spaces at all, and its tree with spans into that text."""
    try:
        content = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise EvtempError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(path, error.object.count(b"\n", 0, error.start) + 1, "not UTF-8") from error
    lines = enumerate(content.split("\n"), 1)
    for filled, block in groupby(lines, key=lambda line: bool(line[1].strip())):
        rows = [(number, line.split("\t")) for number, line in block if not line.startswith("#")]
        if filled and rows:
            yield _read_sentence(path, rows)


def _read_sentence(path: Path, rows: list[tuple[int, list[str]]]) -> tuple[str, ParsedSentence]:
    text = ""
    token_span, token_last_word = (0, 0), 0
    words: list[tuple[str, Span, int, str, str]] = []
    lines = []
    for line, row in rows:
        if len(row) != _COLUMNS:
            raise InputError(path, line, f"expected {_COLUMNS} tab-separated columns, found {len(row)}")
        identifier, form, _, upos, _, _, head, relation, _, _ = row
        if _EMPTY_NODE.fullmatch(identifier):
            continue
        form, number = make_plain(form).text, len(words) + 1
        multiword = _RANGE.fullmatch(identifier)
        if number > token_last_word:
            start, text = len(text), text + form.replace(" ", "")
            token_span, token_last_word = (start, len(text)), int(multiword[1]) if multiword else number
        if multiword:
            continue
        if identifier != str(number):
            raise InputError(path, line, f"expected word number {number}, found '{identifier}'")
        if not head.isdecimal():
            raise InputError(path, line, f"the head '{head}' is not a word number")
        words.append((form, token_span, int(head) - 1, relation, upos))
        lines.append(line)
    if not words:
        raise InputError(path, rows[0][0], "a sentence has no words")
    sentence = ParsedSentence(*zip(*words, strict=True))
    _check_tree(path, lines, sentence.heads)
    return text, sentence


def _check_tree(path: Path, lines: list[int], heads: tuple[int, ...]) -> None:
    for line, head in zip(lines, heads, strict=True):
        if head >= len(heads):
            raise InputError(path, line, f"the head {head + 1} is beyond the sentence's {len(heads)} words")
    rooted = {ROOT}
    for word, line in enumerate(lines):
        visited = set()
        while word not in rooted:
            if word in visited:
                raise InputError(path, line, "the heads from this word run in a cycle")
            visited.add(word)
            word = heads[word]
        rooted |= visited
    if heads.count(ROOT) > 1:
        raise InputError(path, lines[0], "this sentence has more than one root")
