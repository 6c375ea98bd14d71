"""Labelled mentions as training examples for the chain models."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..document import STATUSES, Document
from ..errors import EvtempError
from ..models.chain_words import Context, word_shape
from ..models.modeling_chain import ChainModel
from ..models.tokenization_chain import ChainTokenizer, Row, pad_batch
from ..syntax import CachedParser, load_parser
from .chain_setup import ModelSettings
from .data import Source, languages
from .loop import Task


@dataclass(frozen=True, kw_only=True)
class ParserSettings:
    """A chain recipe's `[parser]` table: a `name`, or the `path` of a Stanza folder or a CoNLL-U file."""

    name: str = "compact"  # or stanza, spacy, spacy:PACKAGE
    path: str | None = None  # relative to the data folder

    def __post_init__(self) -> None:
        if not re.fullmatch(r"compact|stanza|spacy(:.+)?", self.name):
            raise ValueError(f"unknown parser {self.name!r}; expected compact, stanza or spacy[:PACKAGE], or a 'path'")


def open_parser(
    settings: ParserSettings, sources: Sequence[Source], data_dir: Path, work: Path
) -> tuple[CachedParser, dict[str, Any]]:
    """The parser, which keeps its parses in `work` for a resumed run, and what a config records of it."""
    names = languages(sources)
    if len(names) > 1:
        raise EvtempError(f"a chain model reads one language, and the recipe's [[data]] has {', '.join(names)}")
    parser = load_parser(data_dir / settings.path if settings.path else settings.name, lang=next(iter(names), "en"))
    key = hashlib.sha256(repr(settings).encode()).hexdigest()[:12]
    facts = {"languages": names, "parser": None if settings.path else settings.name, "parser_scheme": parser.scheme}
    return CachedParser(parser, work / f"parses-{key}.jsonl"), facts


def with_status(documents: Iterable[Document]) -> list[Document]:
    """The documents less their events of unknown status, whose sentences then need no parse."""
    return [replace(d, events=[event for event in d.events if event.status], exhaustive=False) for d in documents]


def one_hot(statuses: Iterable[str | None]) -> np.ndarray:
    return np.array([[status == name for name in STATUSES] for status in statuses], np.float32).reshape(-1, 3)


def count_words(contexts: Iterable[Context]) -> Counter[str]:
    return Counter(word for context in contexts for word in context.words)


class Example(NamedTuple):
    row: Row
    labels: np.ndarray  # [statuses]: a weight for each


def make_task(
    model: ChainModel,
    tokenizer: ChainTokenizer,
    settings: ModelSettings,
    examples: Iterable[Example],
    validate: Callable[[], dict[str, Any]] | None,
) -> Task[Example]:
    weights = np.array([settings.status_weights.get(status, 1) for status in STATUSES], np.float32)
    # Mentions with one and the same input, as all of a sentence's have for the tree-LSTM, share a pass.
    merged: dict[bytes, Example] = {}
    for row, labels in examples:
        key = b"".join(ids.tobytes() for ids in row.values())
        merged[key] = Example(row, weights * labels + (merged[key].labels if key in merged else 0))
    words = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer)))) if settings.unknown_rate else []
    shape_ids = np.array(tokenizer.convert_tokens_to_ids([word_shape(word) for word in words]))
    kept = list(merged.values())
    lengths = [len(example.row["input_ids"]) for example in kept]
    collate = partial(_collate, settings, shape_ids)
    return Task(model=model, examples=kept, lengths=lengths, collate=collate, validate=validate)


def _collate(
    settings: ModelSettings, shape_ids: np.ndarray, batch: list[Example], rng: np.random.Generator
) -> dict[str, Tensor]:
    arrays = pad_batch([example.row for example in batch])
    if settings.unknown_rate:
        ids = arrays["input_ids"]
        unknown = (ids > 0) & (rng.random(ids.shape) < settings.unknown_rate)
        ids[unknown] = shape_ids[ids[unknown]]
    if settings.bare_rate and "feature_ids" in arrays:
        arrays["feature_ids"][rng.random(len(batch)) < settings.bare_rate] = 0
    arrays["labels"] = np.stack([example.labels for example in batch])
    return {name: torch.from_numpy(array) for name, array in arrays.items()}
