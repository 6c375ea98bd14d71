"""Text files: one file is one document."""

import io
from collections.abc import Iterator
from pathlib import Path

from ..document import Document
from . import eventstatus
from .limits import DOCUMENT_TOO_LONG, MAX_DOCUMENT
from .records import Raw
from .source import Lines, ReadOptions, source_name, whole_text


def records(pieces: Lines, path: Path, options: ReadOptions) -> Iterator[Raw]:
    text = whole_text(pieces, path, options.encoding, MAX_DOCUMENT, DOCUMENT_TOO_LONG)
    if eventstatus.is_eventstatus(text):
        document = eventstatus.from_lines(io.StringIO(text, newline="").readlines(), path)
    else:
        document = Document(source_name(path, options), text, exhaustive=False, origin=str(path))
    yield Raw(path, None, document, options)
