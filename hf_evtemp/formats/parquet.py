"""Read and write Parquet. A column keeps its type from input to output."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import InputError
from .arrow import BATCH_ROWS, batch_records, damage_named
from .columns import Columns
from .compression import open_seekable
from .event_rows import Rows
from .limits import MAX_PACKING, MAX_RECORD, RECORD_TOO_LONG
from .losses import Losses
from .records import Raw
from .source import ReadOptions

_BATCH_BYTES = 1 << 20
_FREELY_PACKED = 100_000_000  # bytes
_ROW_BYTES, _GROUP_BYTES = 800, 16_000_000


def records(path: Path, options: ReadOptions) -> Iterator[Raw]:
    import pyarrow.parquet as pq

    with open_seekable(path, b"PAR1") as stream, damage_named(path, "Parquet file"):
        # With a buffer, a row group is read a page at a time however large it is.
        file = pq.ParquetFile(stream, buffer_size=_BATCH_BYTES, pre_buffer=False)
        yield from batch_records(file.schema_arrow, _batches(file, path), path, options)


def _batches(file: Any, path: Path) -> Iterator[Any]:
    for index in range(file.num_row_groups):
        group = file.metadata.row_group(index)
        chunks = [group.column(column) for column in range(group.num_columns)]
        size = sum(chunk.total_uncompressed_size for chunk in chunks)
        if size > MAX_RECORD * max(1, group.num_rows):
            raise InputError(path, None, f"a row {RECORD_TOO_LONG}")
        packing = size / max(1, sum(chunk.total_compressed_size for chunk in chunks))
        if size > _FREELY_PACKED and packing > MAX_PACKING:
            raise InputError(path, None, f"a row group unpacks to over {MAX_PACKING} times its size, the limit")
        rows = max(1, min(BATCH_ROWS, _BATCH_BYTES * group.num_rows // max(1, size)))
        # What packs far better than prose may be one huge value, which a dictionary repeats in every row.
        yield from file.iter_batches(
            1 if packing > 15 and size > _BATCH_BYTES else rows, row_groups=[index], use_threads=False
        )


def write(documents: Iterable[Rows], columns: Columns, stream: BinaryIO, lost: Losses) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(stream, columns.schema()) as writer:
        for group in _row_groups(documents):
            writer.write_table(columns.to_arrow(group, lost))


def _row_groups(documents: Iterable[Rows]) -> Iterator[list[Rows]]:
    """Each of about one size in memory, where a document's fields stand once for each of its events."""
    group: list[Rows] = []
    size = 0
    for fields, events, event_fields in documents:
        row_size = _ROW_BYTES + sum(8 + len(v) if isinstance(v, str | bytes | list) else 8 for v in fields.values())
        step = max(1, _GROUP_BYTES // row_size)
        for start in range(0, len(events), step):
            group.append(Rows(fields, events[start : start + step], event_fields[start : start + step]))
            size += row_size * len(group[-1].events)
            if size >= _GROUP_BYTES:
                yield group
                group, size = [], 0
    if group:
        yield group
