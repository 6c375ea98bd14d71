"""Which files a path stands for, and the format of each."""

import glob
import logging
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from . import dataset, tempeval2
from .compression import STDIN, uncompressed_name

logger = logging.getLogger(__name__)

SUFFIXES = {
    "text": (".txt", ".text", ".md"),
    "csv": (".csv",),
    "tsv": (".tsv",),
    "xlsx": (".xlsx", ".xlsm"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "parquet": (".parquet", ".pq"),
    "arrow": (".arrow",),
    "xml": (".tml", ".xml"),
    "conll": (".conll", ".bio", ".iob"),
}
TEMPEVAL2 = "tempeval2"

_FORMAT_OF_SUFFIX = {suffix: name for name, suffixes in SUFFIXES.items() for suffix in suffixes}
_KNOWN = ", ".join(_FORMAT_OF_SUFFIX)
_NOT_DATA = ("readme", "license", "licence", "_success", "__macosx", "_bad-records", "dataset_dict")
_HIDDEN = (".", "~$")  # Excel keeps a ~$ file beside each open workbook
_UNFINISHED = Path(".evtemp", "unfinished")


class Source(NamedTuple):
    path: Path  # for TempEval-2, the folder of its tables
    format: str | None  # None: its content must tell
    folder: Path | None = None  # that it was found in


def sources(path: str | PathLike[str], input_format: str | None = None, *, quiet: bool = False) -> list[Source]:
    """A file, or in name order those of a folder and its subfolders, of a glob, or of a dataset."""
    given = Path(path)
    if dataset.is_dataset(path):
        return _dataset(path)
    if given.is_dir():
        return _chosen(list(_walk(given, ())), given, given, input_format, quiet)
    if given.name == tempeval2.TOKEN_TABLE and given.exists():
        return [Source(given.parent, TEMPEVAL2)]
    if given == STDIN or given.exists():
        suffix = uncompressed_name(given).suffix
        if suffix and not (input_format or _format(given)):
            advice = {".xls": "save it as .xlsx", ".ods": "save it as .xlsx", ".zip": "unpack it"}.get(suffix.lower())
            advice = advice or f"use {_KNOWN} or a TempEval-2 folder, or give --input-format"
            raise InputError(given, None, f"cannot read {suffix} files; {advice}")
        return [Source(given, input_format or _format(given))]
    if not (matches := sorted(map(Path, glob.glob(str(path), recursive=True)))):
        raise InputError(given, None, "matches no file" if glob.has_magic(str(path)) else "no such file or folder")
    root = next(parent for parent in given.parents if not glob.has_magic(str(parent)))
    found = (file for match in matches if _is_data(match) for file in (_walk(match, ()) if match.is_dir() else [match]))
    return _chosen(list(dict.fromkeys(found)), given, root, input_format, quiet)


def _format(path: Path) -> str | None:
    return _FORMAT_OF_SUFFIX.get(uncompressed_name(path).suffix.lower())


def _dataset(source: str | PathLike[str]) -> list[Source]:
    stored = dataset.StoredDataset.open(source)
    config = stored.config(None)
    files = dict.fromkeys(file for split in stored.configs[config] for file in stored.files(config, split))
    return [Source(file, "parquet", stored.folder) for file in files]


def _chosen(paths: list[Path], given: Path, folder: Path, input_format: str | None, quiet: bool) -> list[Source]:
    """`input_format` is for the files whose suffix says nothing."""
    chosen: list[Source] = []
    skipped: list[Path] = []
    for path in paths:
        if path.is_dir():
            chosen += _dataset(path) if dataset.is_dataset(path) else [Source(path, TEMPEVAL2)]
        elif format := _format(path) or input_format:
            chosen.append(Source(path, format, folder))
        else:
            skipped.append(path)
    if any(source.format == TEMPEVAL2 for source in chosen):  # it keeps its creation dates beside the tables
        chosen = [source for source in chosen if not source.path.match("dct-*.txt")]
    if not chosen:
        raise InputError(given, None, f"holds no {_KNOWN} files or TempEval-2 tables")
    if skipped and not quiet:
        logger.warning("skipped %d file(s) of other formats, such as %s", len(skipped), skipped[0])
    return chosen


def _is_data(path: Path) -> bool:
    return not path.name.startswith(_HIDDEN) and path.stem.lower() not in _NOT_DATA


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """A dataset, or a folder of TempEval-2 tables, counts as one file."""
    if (real := folder.resolve()) in above:  # a link to a folder that holds it
        return
    if (folder / _UNFINISHED).exists():
        raise InputError(folder, None, "is the output of a job that has not finished: run its command again")
    if (folder / tempeval2.TOKEN_TABLE).exists() or dataset.is_dataset(folder):
        yield folder
        return
    if (folder / "dataset_info.json").exists() and (folder / "state.json").exists():
        yield from sorted(folder.glob("data-*.arrow"))  # of `save_to_disk`; its cache-*.arrow files repeat them
        return
    for path in filter(_is_data, sorted(folder.iterdir())):
        yield from _walk(path, (*above, real)) if path.is_dir() else [path]
