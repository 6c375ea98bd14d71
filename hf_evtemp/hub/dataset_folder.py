"""Write a corpus as a folder of Parquet files with a card, which plain `datasets.load_dataset` opens."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.parquet as pq

from ..errors import InputError
from ..formats.dataset import CARD, CARD_KEY, StoredDataset, is_dataset
from .configs import Configs, in_language
from .corpus_copy import CorpusCopy, read_copy
from .dataset_card import make_card
from .rows import PARSED_VIEWS


def build_dataset(
    source: str | PathLike[str],
    output: str | PathLike[str],
    *,
    parser: str | Mapping[str, str] | None = None,
    **options: Any,
) -> Path:
    """Write any readable corpus to `output`, in place of the dataset that was built there before.

    The `options` are `corpus`, `license`, `encoding`, `text_column` and `id_column`, as for `load_dataset`.
    """
    folder = Path(output)
    earlier = _earlier_files(folder)
    copy = read_copy(source, **options)
    if not copy.collection.corpora and folder.resolve().is_relative_to(Path(source).resolve()):
        raise InputError(folder, None, "lies in the corpus, and would be read as part of it; give another folder")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".evtemp-") as staging:
        names = write_folder(copy, Path(staging), copy.collection.views, parser)
        for name in names:
            (folder / name).parent.mkdir(exist_ok=True)
            os.replace(Path(staging, name), folder / name)
    for path in earlier - {folder / name for name in names}:
        path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
    return folder


def write_folder(
    copy: CorpusCopy, folder: Path, views: Sequence[str], parser: str | Mapping[str, str] | None = None
) -> list[str]:
    """The names of the files that it wrote, the card last."""
    source = Configs(copy, parser)
    if any(view in PARSED_VIEWS for view in views):
        for lang in copy.languages:  # a missing parser stops the run before any parsing
            source.parser(lang)
    files: dict[str, dict[str, list[str]]] = {}  # by config and split
    rows: dict[str, int] = {}  # by file
    for view in views:
        if view == "bio" and not any(document.exhaustive for document in copy.documents):
            continue
        tables = source.view(view)
        # The whole view lists its languages' files, so that no row is stored twice.
        parts = {f"{view}-{lang}": in_language(tables, lang) for lang in source.languages} or {view: tables}
        for config, splits in parts.items():
            for split, table in splits.items():
                name = f"{config}/{split}-00000-of-00001.parquet"
                (folder / config).mkdir(exist_ok=True)
                pq.write_table(table, folder / name)
                rows[name] = table.num_rows
                for holder in dict.fromkeys([view, config]):
                    files.setdefault(holder, {}).setdefault(split, []).append(name)
    configs = [_config(folder, name, splits, default=not index) for index, (name, splits) in enumerate(files.items())]
    counts = {c: {split: sum(map(rows.__getitem__, names)) for split, names in files[c].items()} for c in files}
    make_card(copy, configs, counts, source.parser_names).save(folder / CARD)
    return [*rows, CARD]


def _config(folder: Path, name: str, splits: Mapping[str, list[str]], *, default: bool) -> dict[str, Any]:
    # `datasets` caches a folder by its name and this header: without a digest, a rebuilt one gives the old rows.
    digest = hashlib.sha256()
    for names in splits.values():
        for file in names:
            digest.update((folder / file).read_bytes())
    data_files = [{"split": split, "path": names[0] if len(names) == 1 else names} for split, names in splits.items()]
    config = {"config_name": name, "description": f"sha256:{digest.hexdigest()}", "data_files": data_files}
    return config | ({"default": True} if default else {})


def _earlier_files(folder: Path) -> set[Path]:
    if not folder.exists() or (folder.is_dir() and all(path.name.startswith(".") for path in folder.iterdir())):
        return set()
    if not is_dataset(folder) or CARD_KEY not in (stored := StoredDataset.open(folder)).metadata:
        raise InputError(folder, None, "holds something other than a dataset of ours; give an empty folder")
    patterns = {pattern for splits in stored.configs.values() for patterns in splits.values() for pattern in patterns}
    return {path for path in folder.glob("*/*.parquet") if path.relative_to(folder).as_posix() in patterns}
