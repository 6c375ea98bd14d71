"""Any corpus as 🤗 Datasets, in one step."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import datasets
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..formats.dataset import StoredDataset, is_dataset
from ..formats.source import located
from .configs import Configs
from .corpus_copy import read_copy
from .guarded import guard, license_text


def load_dataset(
    source: str | PathLike[str],
    name: str | None = None,
    *,
    split: str | None = None,
    parser: str | Mapping[str, str] | None = None,
    corpus: str | None = None,
    license: str | None = None,
    encoding: str | None = None,
    text_column: str = "text",
    id_column: str = "id",
) -> Any:
    """A `DatasetDict`, or the `Dataset` of one `split`, from any readable corpus, a dataset folder or a Hub id.

    `name` is the config: documents, bio, mentions, chains, windows or trees; the last three take a `parser`.
    `corpus` picks one in a folder of several. `license` states that the text is the user's own, and on what terms.
    """
    if is_saved_to_disk(source):
        loaded = datasets.load_from_disk(str(source))
        splits = loaded if isinstance(loaded, dict) else {"train": loaded}
    else:
        if is_dataset(source):
            stored = StoredDataset.open(source)
            config, corpora = stored.config(name or stored.default_config), stored.corpora
            license = stored.metadata.get("license") if isinstance(stored.metadata.get("license"), str) else None
            wanted = stored.configs[config] if split is None else [split]
            tables = {one: _read_tables(stored.files(config, one)) for one in wanted}
        else:
            copy = read_copy(
                source, corpus=corpus, license=license, encoding=encoding, text_column=text_column, id_column=id_column
            )
            tables, corpora = Configs(copy, parser).named(name or copy.collection.views[0]), copy.corpora
        splits = {
            one: datasets.Dataset(
                table, datasets.DatasetInfo(license=license_text(corpora, license)), datasets.Split(one)
            )
            for one, table in tables.items()
        }
    if split is not None and split not in splits:
        raise InputError(source, None, f"has no split {split!r}, only {', '.join(splits)}")
    return guard(datasets.DatasetDict(splits) if split is None else splits[split])


def is_saved_to_disk(source: str | PathLike[str]) -> bool:
    """Whether `save_to_disk` wrote it."""
    folder = Path(source)
    return (folder / "dataset_dict.json").is_file() or (
        (folder / "state.json").is_file() and any(folder.glob("*.arrow"))
    )


def _read_tables(paths: list[Path]) -> pa.Table:
    with located(paths[0].parent, None):
        return pa.concat_tables([pq.ParquetFile(path).read() for path in paths])
