"""Arrow's rows as records: those of Parquet, and the .arrow files that 🤗 Datasets' `save_to_disk` writes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..errors import InputError
from .compression import open_bytes
from .dataset_rows import OTHER_FIELDS, to_record
from .records import Raw
from .source import ReadOptions, located
from .tables import STRUCTURED, column_names, text_column

BATCH_ROWS = 64


def records(path: Path, options: ReadOptions) -> Iterator[Raw]:
    import pyarrow as pa

    with open_bytes(path) as stream, damage_named(path, "Arrow stream"):
        reader = pa.ipc.open_stream(stream)
        yield from batch_records(reader.schema, _small_batches(reader), path, options)


def _small_batches(reader: Any) -> Iterator[Any]:
    for batch in reader:
        batch.validate(full=True)  # Arrow trusts a stream's offsets, and a damaged one would crash it
        yield from (batch.slice(start, BATCH_ROWS) for start in range(0, len(batch), BATCH_ROWS))


@contextmanager
def damage_named(path: Path, kind: str) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, MemoryError) as error:
        raise InputError(path, None, f"is damaged, or no {kind}: {error}") from None


def batch_records(schema: Any, batches: Iterable[Any], path: Path, options: ReadOptions) -> Iterator[Raw]:
    with located(path, None):
        features = _features(schema)
        names = column_names(schema.names, options, structured=[f.name for f in schema if _is_ours(f)])
    if features is None:
        text_column(names, path, None, options)
    labels = [name for name, feature in (features or {}).items() if "ClassLabel" in repr(feature)]
    types = {name: type_ for name, type_ in zip(names, schema.types, strict=True) if name not in labels}
    # Spark and pandas keep a partition's column in its folder's name.
    folders = path.relative_to(options.folder or path.parent).parts[:-1]
    partitions = {key: unquote(value) for key, is_one, value in (name.partition("=") for name in folders) if is_one}
    number = 0
    for batch in batches:
        for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            number += 1
            row = dict(zip(names, cells, strict=True))
            row |= {key: value for key, value in partitions.items() if key not in row}
            try:
                yield Raw(path, number, row if features is None else to_record(row, features), options, types=types)
            except (ValueError, TypeError) as error:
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
