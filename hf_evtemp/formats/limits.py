"""How large input may be. Each limit lies far above real use, and a reader stops as soon as it passes one."""

from collections.abc import Iterable
from typing import Any

from ..document import Document
from ..errors import InputError

MAX_DOCUMENT = 10_000_000  # characters of text: some 1.6 million words
MAX_RECORD = 50_000_000  # characters of a line, a row, a JSON record or an XML file, markup and all
MAX_DEPTH = 256  # of XML and JSON; for XML it is libxml2's own limit
MAX_UNPACKED = 1_000_000_000  # bytes of a workbook, or of a compressed file that cannot be streamed
MAX_PACKING = 200  # times its size that a large workbook or row group unpacks to; news text packs to a third

DOCUMENT_TOO_LONG = f"its text is longer than the limit of {MAX_DOCUMENT:,} characters a document; split it"
RECORD_TOO_LONG = f"is longer than the limit of {MAX_RECORD:,} characters a line, record or corpus file; split it"
TOO_DEEP = f"nested too deeply: the limit is {MAX_DEPTH} levels"
UNPACKS_TOO_LARGE = f"unpacks to more than the limit of {MAX_UNPACKED:,} bytes"


def check_size(document: Document) -> None:
    if len(document.text) > MAX_DOCUMENT:
        raise InputError(document.place, None, DOCUMENT_TOO_LONG)


def check_depth(values: Iterable[Any]) -> None:
    """Raise ValueError for lists and dicts that would overflow the stack when written."""
    for _ in range(MAX_DEPTH):
        if not (nested := [value for value in values if isinstance(value, list | dict)]):
            return
        values = [item for value in nested for item in (value.values() if isinstance(value, dict) else value)]
    raise ValueError(TOO_DEEP)
