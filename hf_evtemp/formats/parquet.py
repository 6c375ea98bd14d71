"""Read and write Parquet. A column keeps its type from input to output."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

from ..errors import InputError
from .columns import Columns
from .compression import open_seekable
from .dataset_rows import OTHER_FIELDS, to_record
from .event_rows import Rows
from .limits import MAX_PACKING, MAX_RECORD, RECORD_TOO_LONG
from .losses import Losses
from .records import Raw
from .source import ReadOptions, located
from .tables import STRUCTURED, column_names, text_column

_BATCH_ROWS, _BATCH_BYTES = 64, 1 << 20
_FREELY_PACKED = 250_000_000
_ROW_BYTES, _GROUP_BYTES = 800, 16_000_000


def records(path: Path, options: ReadOptions) -> Iterator[Raw]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with open_seekable(path, b"PAR1") as stream:
        try:
            # With a buffer, a row group is read a page at a time however large it is.
            yield from _rows(pq.ParquetFile(stream, buffer_size=_BATCH_BYTES, pre_buffer=False), path, options)
        except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
            raise InputError(path, None, f"is damaged, or no Parquet file: {error}") from None


def _rows(file: Any, path: Path, options: ReadOptions) -> Iterator[Raw]:
    schema = file.schema_arrow
    features = _features(schema)
    with located(path, None):
        names = column_names(schema.names, options, structured=[f.name for f in schema if _is_ours(f)])
    if features is None:
        text_column(names, path, None, options)
    labels = [name for name, feature in (features or {}).items() if "ClassLabel" in repr(feature)]
    types = {name: type_ for name, type_ in zip(names, schema.types, strict=True) if name not in labels}
    # Spark and pandas keep a partition's column in its folder's name.
    folders = path.relative_to(options.folder or path.parent).parts[:-1]
    partitions = {key: unquote(value) for key, is_one, value in (name.partition("=") for name in folders) if is_one}
    number = 0
    for batch in _batches(file, path):
        for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            number += 1
            row = dict(zip(names, cells, strict=True))
            row |= {key: value for key, value in partitions.items() if key not in row}
            try:
                yield Raw(path, number, row if features is None else to_record(row, features), options, types=types)
            except ValueError as error:
                yield Raw(path, number, row, options, fault=str(error))


def _features(schema: Any) -> Any:
    """Those of a 🤗 dataset with label ids or tagged tokens; None for a plain table."""
    labelled = b'"ClassLabel"' in (schema.metadata or {}).get(b"huggingface", b"")
    if not (labelled or OTHER_FIELDS in schema.names or ("tokens" in schema.names and "text" not in schema.names)):
        return None
    from datasets import Features

    return Features.from_arrow_schema(schema)


def _is_ours(field: Any) -> bool:
    """Whether a column that is named like a field of ours has its type too."""
    import pyarrow as pa

    if field.name.lower() not in STRUCTURED:
        return False
    item = getattr(field.type, "value_type", None)
    if item is None:
        return pa.types.is_null(field.type) or (field.name == "exhaustive" and pa.types.is_boolean(field.type))
    if pa.types.is_struct(item):
        return {"start", "end"} <= {child.name.lower() for child in item}
    return pa.types.is_null(item) or pa.types.is_nested(item)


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
        rows = max(1, min(_BATCH_ROWS, _BATCH_BYTES * group.num_rows // max(1, size)))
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
