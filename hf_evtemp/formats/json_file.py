"""A .json file: a list of records, one record, a data frame's columns, TORQUE, or JSON Lines under that suffix."""

import json
import logging
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import InputError
from . import jsonl, torque
from .fields import listed, text_candidates
from .limits import MAX_RECORD, RECORD_TOO_LONG
from .records import JSON, Raw, json_fault
from .source import Lines, ReadOptions, line_fault, peek

logger = logging.getLogger(__name__)

_SPACE = re.compile(r"[\s\ufeff]*")
_OPENING = re.compile(
    r'\s*(?:\[\s*(?:\{|\]?\s*\Z)|\{\s*(?:"[^"]*":\s*\[\s*)?\Z)'
)  # of a list, or of an indented object
_AHEAD = 1 << 16


def line_records(pieces: Lines, path: Path, options: ReadOptions) -> Iterator[Raw]:
    """JSON Lines, unless the first line shows other JSON. No second line is waited for, so that a pipe streams."""
    head, pieces = peek(pieces, 1)
    other = head and (_OPENING.match(head[0]) or _holds_many(head[0], options))
    return (records if other else jsonl.records)(pieces, path, options)


def _holds_many(line: str, options: ReadOptions) -> bool:
    try:
        value = JSON.decode(line)
    except (RecursionError, ValueError):
        return False
    return torque.is_torque(value) or _table_within(value, options) is not None


def records(pieces: Lines, path: Path, options: ReadOptions) -> Iterator[Raw]:
    head, pieces = peek(pieces, 2)
    one_a_line = len(head) == 2 and all(line.lstrip("\ufeff \t")[:1] == "{" for line in head)
    if one_a_line and not _OPENING.match(head[0]) and not _holds_many(head[0], options):
        yield from jsonl.records(pieces, path, options)
        return
    numbers = count(1)
    for line, value in _Values(pieces, path, options).records():
        if torque.is_torque(value):
            yield from (Raw(path, None, document, options) for document in torque.from_json(value, path))
            continue
        table, unread = _table_within(value, options) or ([value], [])
        if unread:
            logger.warning("%s: read its list of records, and not the field(s) %s beside it", path, listed(unread))
        yield from (_raw(record, path, line, options, next(numbers)) for record in table)


def _raw(value: Any, path: Path, line: int, options: ReadOptions, number: int) -> Raw:
    if isinstance(value, str):
        value = {options.text_column: value}
    if isinstance(value, dict):
        return Raw(path, line, value, options, number)
    return Raw(path, line, None, options, fault='expected an object, such as {"text": "..."}')


def _table_within(value: Any, options: ReadOptions) -> tuple[list[Any], list[str]] | None:
    """The records, and other fields, of `{"articles": [...]}` as APIs answer, or of pandas' `to_json()` columns."""
    if not isinstance(value, dict):
        return None
    if texts := text_candidates(value, options):
        labels = value[texts[0]]
        if isinstance(labels, dict) and all(isinstance(c, dict) and c.keys() == labels.keys() for c in value.values()):
            return [{name: column[label] for name, column in value.items()} for label in labels], []
        return None
    lists = [
        name
        for name, items in value.items()
        if isinstance(items, list) and items and isinstance(items[0], dict) and text_candidates(items[0], options)
    ]
    if len(lists) != 1 or lists == ["events"]:
        return None
    return value[lists[0]], [name for name in value if name != lists[0]]


class _Values:
    """Hands a list's items to the `json` module one at a time, so that the list may be of any length."""

    def __init__(self, pieces: Lines, path: Path, options: ReadOptions) -> None:
        self.pieces, self.path, self.options = pieces, path, options
        self.text, self.at, self.line = "", 0, 1

    def records(self) -> Iterator[tuple[int, Any]]:
        while character := self._peek():
            if character != "[":
                yield self._value()
                continue
            self.at += 1
            while self._peek() != "]":
                yield self._value()
                if self._peek() not in (",", "]"):
                    raise InputError(self.path, self.line, "not valid JSON: expected , or ] after a record")
                self.at += self._peek() == ","
            self.at += 1

    def _peek(self) -> str:
        while True:
            self._advance(_SPACE.match(self.text, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._read_more():
                return self.text[self.at : self.at + 1]

    def _value(self) -> tuple[int, Any]:
        while True:
            try:
                value, end = JSON.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                cut_off = error.pos >= len(self.text) - 16 or error.msg.startswith("Unterminated")
                if cut_off and len(self.text) - self.at > MAX_RECORD:
                    raise InputError(self.path, self.line, RECORD_TOO_LONG) from None
                if not (cut_off and self._read_more()):
                    raise json_fault(error, self.path, self.line - self.text.count("\n", 0, self.at)) from None
            except (RecursionError, ValueError) as error:
                raise json_fault(error, self.path, self.line) from None
            else:
                line = self.line
                self._advance(end)
                return line, value

    def _advance(self, position: int) -> None:
        self.line += self.text.count("\n", self.at, position)
        self.at = position

    def _read_more(self) -> bool:
        """At least doubles what is left, so that parsing a long record again and again stays linear."""
        left = len(self.text) - self.at
        wanted, more = min(max(_AHEAD, left), MAX_RECORD + 1 - left), []
        for number, piece in self.pieces:
            if fault := line_fault(piece, self.options.encoding):
                raise InputError(self.path, number, fault)
            more.append(piece)
            if (wanted := wanted - len(piece)) <= 0:
                break
        if more:
            self.text, self.at = "".join([self.text[self.at :], *more]), 0
        return bool(more)
