"""Push a model, a dataset, a corpus or the metric: only the files that belong, and privately unless told otherwise."""

import logging
import shutil
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.parquet as pq
from datasets import Dataset, DatasetDict
from huggingface_hub import CommitInfo
from huggingface_hub.utils import validate_repo_id

from ..errors import EvtempError, InputError
from ..formats.dataset import CARD, StoredDataset, is_dataset
from ..formats.source import located
from ..models.provenance import PARSER_FILES
from ..models.pushing import WEIGHT_FILES, files_under, push_files
from ..tagging.loading import model_path, read_config, shipped_models
from .corpus_copy import read_copy
from .dataset_folder import write_folder
from .dataset_loading import is_saved_to_disk, load_dataset
from .guarded import hub_errors, push_dataset
from .metric import metric_files, metric_path
from .recognition import NAMING_COLUMNS, corpora_in, restriction
from .rows import PARSED_VIEWS

logger = logging.getLogger(__name__)

Upload = Callable[..., CommitInfo]

# A list of what belongs, since a folder that someone has worked in may hold anything.
_MODEL_FILES = (
    *("config.json", "README.md", "LICENSE", "training.json", "scores.json"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "words.json"),
    *("model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json", "*.onnx"),
    *("adapter/adapter_config.json", "adapter/adapter_model.safetensors"),
    *PARSER_FILES,
)
_DATA_FILES = ("*.parquet",)


def push(
    source: str | PathLike[str] | Dataset | DatasetDict,
    repo_id: str,
    *,
    private: bool | None = None,
    token: str | None = None,
    commit_message: str | None = None,
    **corpus_options: Any,
) -> CommitInfo:
    """`source` is a shipped model's name, "metric", a dataset, or the path of a model, a dataset or any corpus.

    Only `private=False` allows a public repository, and a restricted corpus refuses that. The `corpus_options` are
    `corpus`, `license`, `encoding`, `text_column` and `id_column`, as for `load_dataset`.
    """
    options: dict[str, Any] = {"private": private, "token": token, "commit_message": commit_message}
    if isinstance(source, Dataset | DatasetDict):
        _refuse_corpus_options(corpus_options)
        return push_dataset(source, repo_id, **options)
    upload: Upload = partial(push_files, repo_id=repo_id, **options)
    with hub_errors(repo_id), TemporaryDirectory() as staging:
        validate_repo_id(repo_id)
        path = Path(model_path(source) if source in shipped_models() else source)
        if (path / "config.json").exists() or is_saved_to_disk(path) or is_dataset(path):
            _refuse_corpus_options(corpus_options)
        if source == "metric" or path.resolve() == Path(metric_path()).resolve():
            files = metric_files(repo_id.rpartition("/")[2])
            return upload(files, repo_type="space", space_sdk="static")
        if not path.exists():
            names = ", ".join(shipped_models())
            raise EvtempError(f"{source}: no such file or folder; the names that can be pushed are {names} and metric")
        if (path / "config.json").exists():
            return _push_model(path, Path(staging), upload)
        if is_saved_to_disk(path):
            return push_dataset(load_dataset(path), repo_id, **options)
        if is_dataset(path):
            return _push_dataset_folder(path, upload)
        _write_corpus(path, Path(staging), corpus_options)
        return _push_dataset_folder(Path(staging), upload)


def _refuse_corpus_options(options: dict[str, Any]) -> None:
    if given := [name for name in ("license", "corpus") if options.get(name)]:
        raise EvtempError(f"{given[0]!r} is for a corpus's own files: give it when you load or build the dataset")


def _push_model(folder: Path, staging: Path, upload: Upload) -> CommitInfo:
    from .cards import prepare_for_hub  # imports transformers

    read_config(folder)
    if not any(folder.glob("model*.safetensors")):
        raise InputError(folder, None, "has no model.safetensors")
    for path in (path for pattern in _MODEL_FILES for path in folder.glob(pattern)):
        if not path.name.startswith(".") and not path.stem.endswith("checkpoint"):
            copy = staging / path.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    prepare_for_hub(staging)
    files = files_under(staging)
    _say_what_stays(folder, set(files))
    return upload(files, replaces=(*WEIGHT_FILES, "tokenizer*.json", "words.json"))


def _push_dataset_folder(folder: Path, upload: Upload) -> CommitInfo:
    stored = StoredDataset.open(folder)
    paths = {path for config, splits in stored.configs.items() for one in splits for path in stored.files(config, one)}
    corpora = set(stored.corpora)
    for path in paths:
        with located(path, None):
            table = pq.ParquetFile(path).read(NAMING_COLUMNS)
        corpora |= corpora_in(table, table.column_names)
    files = {path.relative_to(folder).as_posix(): path for path in sorted({folder / CARD, *paths})}
    _say_what_stays(folder, set(files))
    return upload(files, repo_type="dataset", restricted=restriction(corpora), replaces=_DATA_FILES)


def _write_corpus(source: Path, folder: Path, options: dict[str, Any]) -> None:
    if (source / "checkpoints").is_dir() or (source / "training.json").exists():
        raise InputError(source, None, "is a training run without a finished model")
    copy = read_copy(source, **options)
    if not any(document.events for document in copy.documents):
        raise InputError(source, None, "is neither a model, a dataset nor a corpus with labelled events")
    write_folder(copy, folder, [view for view in copy.collection.views if view not in PARSED_VIEWS])


def _say_what_stays(folder: Path, uploaded: set[str]) -> None:
    taken = {name.partition("/")[0] for name in uploaded}
    if others := sorted(path.name for path in folder.iterdir() if path.name not in taken):
        logger.info("not uploaded: %s%s", ", ".join(others[:10]), ", …" * (len(others) > 10))
