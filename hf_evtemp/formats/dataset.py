"""🤗 datasets: Parquet files that a card groups into configs and splits, in a folder or on the Hub.

The files are read as they stand, past the cache of `datasets`, so that a rewritten folder cannot give old rows.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ..document import Document
from ..errors import EvtempError, InputError
from . import parquet
from .dataset_rows import to_record
from .records import to_document
from .source import ReadOptions, located

CARD = "README.md"
CARD_KEY = "hf_evtemp"  # in the card's metadata: the format version and the corpora
FORMAT_VERSION = 1
DOCUMENTS = "documents"  # the config that holds all of a corpus
SOURCE_CORPUS = "source_corpus"  # a field of each row: it outlasts any filter, export or conversion
VALIDATION_SPLITS = ("validation", "dev", "valid")

_IN_MEMORY = Path("dataset")  # in messages, and in the ids of rows that have none
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_FILE_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{1,6}$", re.IGNORECASE)
_PARQUET_CONFIGS = re.compile(rb"^configs:", re.MULTILINE)


def is_hub_id(source: str | PathLike[str]) -> bool:
    """A mistyped path is not one: it has a file's suffix, or its folder exists."""
    if not isinstance(source, str) or not _HUB_ID.fullmatch(source):
        return False
    return not Path(source).parent.exists() and not _FILE_SUFFIX.search(source)


def is_dataset(source: str | PathLike[str]) -> bool:
    card = Path(source, CARD)
    if card.is_file():
        return bool(_PARQUET_CONFIGS.search(card.read_bytes())) and any(card.parent.rglob("*.parquet"))
    return is_hub_id(source)


@dataclass(frozen=True)
class StoredDataset:
    name: str
    folder: Path
    metadata: Mapping[str, Any]
    configs: Mapping[str, Mapping[str, list[str]]]  # the patterns of each split's files
    on_hub: bool

    @classmethod
    def open(cls, source: str | PathLike[str]) -> "StoredDataset":
        from datasets.data_files import sanitize_patterns
        from huggingface_hub import metadata_load
        from yaml import YAMLError

        on_hub = is_hub_id(source)
        folder = _download(str(source), [CARD]) if on_hub else Path(source)
        try:
            metadata = metadata_load(folder / CARD) or {}
            configs = {c["config_name"]: dict(sanitize_patterns(c["data_files"])) for c in metadata["configs"]}
            next(iter(configs))
            version = metadata.get(CARD_KEY, {}).get("format_version", FORMAT_VERSION)
        except (OSError, ValueError, StopIteration, KeyError, TypeError, AttributeError, YAMLError):
            raise InputError(source, None, f"its {CARD} does not list `configs` with their `data_files`") from None
        if version not in range(1, FORMAT_VERSION + 1):
            message = f"has format version {version}, and this release reads up to {FORMAT_VERSION}; upgrade hf_evtemp"
            raise InputError(source, None, message)
        return cls(str(source), folder, metadata, configs, on_hub)

    @property
    def corpora(self) -> list[str]:
        return list(self.metadata.get(CARD_KEY, {}).get("corpora", []))

    @property
    def license(self) -> str | None:
        """As its card states it. The Hub's form writes a list."""
        stated = self.metadata.get("license")
        names = [stated] if isinstance(stated, str) else stated if isinstance(stated, list) else []
        return "other" if len(names) > 1 else next((str(name) for name in names if name != "unknown"), None)

    @property
    def default_config(self) -> str:
        """The one that `datasets.load_dataset` opens."""
        marked = [
            c["config_name"] for c in self.metadata["configs"] if c.get("default") or c["config_name"] == "default"
        ]
        if not marked and len(self.configs) > 1:
            raise InputError(self.name, None, f"name one of its configs: {', '.join(self.configs)}")
        return next(iter(marked or self.configs))

    def config(self, name: str | None) -> str:
        """The config of that name, or else the one that holds whole documents, or else the default."""
        if name is not None and name not in self.configs:
            raise InputError(self.name, None, f"has no config {name!r}, only {', '.join(self.configs)}")
        return name or (DOCUMENTS if DOCUMENTS in self.configs else self.default_config)

    def split(self, config: str, wanted: Sequence[str]) -> str | None:
        """The first of the `wanted` splits that it has."""
        return next((name for name in wanted if name in self.configs[config]), None)

    def files(self, config: str, split: str) -> list[Path]:
        if split not in self.configs[config]:
            raise InputError(self.name, None, f"has no split {split!r}, only {', '.join(self.configs[config])}")
        patterns = self.configs[config][split]
        if any(Path(pattern).anchor or ".." in Path(pattern).parts for pattern in patterns):
            raise InputError(self.name, None, f"its {CARD} names files outside the dataset")
        if self.on_hub:
            _download(self.name, patterns, revision=self.folder.name)
        found = [sorted(path for path in self.folder.glob(p) if path.suffix == ".parquet") for p in patterns]
        if not all(found):
            raise InputError(self.name, None, f"has no Parquet file at {patterns[found.index([])]}")
        return list(dict.fromkeys(path for paths in found for path in paths))

    def documents(self, config: str, split: str, options: ReadOptions | None = None) -> Iterator[Document]:
        for path in self.files(config, split):
            yield from (raw.document() for raw in parquet.records(path, options or ReadOptions()))


def _download(repo_id: str, patterns: list[str], revision: str | None = None) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars, httpx

    try:
        with disable_progress_bars():
            return Path(snapshot_download(repo_id, repo_type="dataset", revision=revision, allow_patterns=patterns))
    except (OSError, ValueError, httpx.TransportError):
        raise EvtempError(f"{repo_id}: no such file or folder, and the Hub served no such dataset") from None


def to_documents(rows: Any, *, text_column: str = "text", id_column: str = "id") -> Iterator[Document]:
    """A document for each row of a `Dataset` or an `IterableDataset`."""
    options, features = ReadOptions(text_column=text_column, id_column=id_column), rows.features or {}
    for number, row in enumerate(rows.with_format(None), 1):
        with located(_IN_MEMORY, number):
            record = to_record(row, features)
        yield to_document(record, _IN_MEMORY, number, options)
