"""Any corpus as 🤗 Datasets, in one step."""

from collections.abc import Mapping, Sequence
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
    split: str | Sequence[str] | None = None,
    parser: str | Mapping[str, str] | None = None,
    corpus: str | None = None,
    license: str | None = None,
    encoding: str | None = None,
    text_column: str = "text",
    id_column: str = "id",
) -> Any:
    """A `DatasetDict`, or the `Dataset` of one `split`, from any readable corpus, a dataset folder or a Hub id.

    As in 🤗 Datasets, `split` may be "train[:10%]", "train+test", "all" or a list of those.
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
            license = stored.license
            wanted = [one for one in stored.configs[config] if str(split) == one] or stored.configs[config]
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
    if split is None:
        return guard(datasets.DatasetDict(splits))
    if isinstance(split, list | tuple):
        return [_select(splits, str(one), source) for one in split]
    return _select(splits, str(split), source)


def _select(splits: Mapping[str, datasets.Dataset], split: str, source: str | PathLike[str]) -> datasets.Dataset:
    if split in splits:
        return guard(splits[split])
    try:
        instruction = datasets.ReadInstruction.from_spec("+".join(splits) if split == "all" else split)
        ranges = instruction.to_absolute({name: len(rows) for name, rows in splits.items()})
    except ValueError:
        raise InputError(source, None, f"has no split {split!r}, only {', '.join(splits)}") from None
    parts = [splits[part.splitname].select(range(part.from_, part.to)) for part in ranges]
    return guard(datasets.concatenate_datasets(parts))


def is_saved_to_disk(source: str | PathLike[str]) -> bool:
    """Whether `save_to_disk` wrote it."""
    folder = Path(source)
    return (folder / "dataset_dict.json").is_file() or (
        (folder / "state.json").is_file() and any(folder.glob("*.arrow"))
    )


def _read_tables(paths: list[Path]) -> pa.Table:
    with located(paths[0].parent, None):
        return pa.concat_tables([pq.ParquetFile(path).read() for path in paths])
