"""What a tagger takes, as `Document`s, and a stream of them in chunks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from ..document import Document
from ..errors import EvtempError

# Enough text to fill the network's batches, and little enough to keep memory flat.
CHUNK_CHARACTERS = 250_000
RECORD_CHARACTERS = 100  # what a record costs beyond its text

Taggable = str | Document | Mapping[str, Any] | None
Item = TypeVar("Item")


def as_document(item: Taggable, position: int) -> Document:
    if isinstance(item, Document):
        return item
    if isinstance(item, str):
        return Document(position, item, exhaustive=False)
    if isinstance(item, Mapping):
        try:
            return Document.from_dict(_plain(item), default_id=position)
        except ValueError as error:
            raise EvtempError(f"document {position}: {error}") from None
    if _is_null(item):
        return Document(position, "")
    raise TypeError(f"expected a text, a Document or a record, not {type(item).__name__}; for many, use pipe()")


def _plain(value: Any) -> Any:
    """As JSON would hold it: data frames give NumPy's numbers and arrays."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return None if _is_null(value) else value


def _is_null(value: object) -> bool:
    """An empty cell, as Python and pandas spell it."""
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"


def chunks(
    items: Iterable[Item], characters: Callable[[Item], int], *, limit: Callable[[int], int] | None = None
) -> Iterator[list[Item]]:
    """`limit` gives a chunk's size from that of all the chunks before it."""
    chunk: list[Item] = []
    total, full = 0, limit(0) if limit else CHUNK_CHARACTERS
    try:
        for item in items:
            chunk.append(item)
            total += characters(item)
            if total >= full:
                yield chunk
                chunk, full = [], total + (limit(total) if limit else CHUNK_CHARACTERS)
    except (EvtempError, OSError):
        if chunk:  # the documents before a bad one still get their results
            yield chunk
        raise
    if chunk:
        yield chunk
