"""The chain models' engine: mentions through a parser, their contexts through the network."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..document import Document, Event
from ..errors import EvtempError
from ..models.chain_words import Context
from ..models.modeling_chain import ChainModel
from ..models.tokenization_chain import ChainTokenizer, Row, pad_batch
from ..syntax import ParsedMention, Parser, load_parser
from ..syntax.contexts import read_context, select_words
from ..syntax.schemes import in_scheme
from .loading import load
from .tagger import Engine
from .torch_network import load_pretrained

_BATCH_WORDS = 4_096
_DECIMALS = 3


class ChainEngine:
    def __init__(
        self, model: ChainModel, tokenizer: ChainTokenizer, parser: Parser, detector: Callable[[], Engine] | None = None
    ) -> None:
        """`detector` gives the engine that finds mentions. It is first called when some are needed."""
        self.model, self.tokenizer, self.parser = model, tokenizer, parser
        self._detector = cache(detector or (lambda: load().engine))

    def find_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        return self._set_statuses(documents, self._detector().find_events(documents))

    def label_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        events = [[Event(e.start, e.end, d.text[e.start : e.end], parts=e.parts) for e in d.events] for d in documents]
        return self._set_statuses(documents, events)

    def _set_statuses(self, documents: Sequence[Document], events: list[list[Event]]) -> list[list[Event]]:
        mentions = parse_mentions(self.parser, documents, events)
        rows = [self.tokenizer.encode_context(context) for context in contexts_of(mentions, self.model.config)]
        flat = (event for of_document in events for event in of_document)
        for event, (status, score) in zip(flat, classify(self.model, rows), strict=True):
            event.status, event.status_score = status, score
        return events


def parse_mentions(
    parser: Parser, documents: Sequence[Document], events: Sequence[Sequence[Event]] | None = None
) -> list[ParsedMention]:
    """The documents' own events, or else `events`, in one list. A discontinuous one goes by its first part."""
    spans = [[event.spans[0] for event in found] for found in events or [d.events for d in documents]]
    return [mention for parsed in parser.parse([d.text for d in documents], spans) for mention in parsed]


def contexts_of(mentions: Sequence[ParsedMention], settings: Any) -> list[Context]:
    """`settings` are a model's config, or a recipe's settings for one."""
    return [read_context(mention, select_words(mention, settings)) for mention in mentions]


def to_tensors(rows: Sequence[Row], device: torch.device) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(ids).to(device) for name, ids in pad_batch(rows).items()}


@torch.no_grad()
def status_probabilities(model: ChainModel, rows: Sequence[Row]) -> np.ndarray:
    """[rows, statuses]"""
    lengths = np.array([len(row["input_ids"]) for row in rows], np.int64)
    order = np.argsort(-lengths, kind="stable")
    probabilities = np.empty((len(rows), len(model.config.statuses)))
    while len(order):
        batch, order = np.split(order, [max(1, _BATCH_WORDS // lengths[order[0]])])
        inputs = to_tensors([rows[index] for index in batch], model.device)
        probabilities[batch] = model(**inputs).probabilities.cpu().numpy()
    return probabilities


def classify(model: ChainModel, rows: Sequence[Row]) -> list[tuple[str, float]]:
    """Each row's status and its probability. Tagging and the paper's table both come through here."""
    probabilities = status_probabilities(model, rows)
    statuses = [model.config.statuses[index] for index in probabilities.argmax(1)]
    return list(zip(statuses, probabilities.max(1).round(_DECIMALS).tolist(), strict=True))


def engine_for(model: Any, tokenizer: Any, *, parser: str | None = None, workers: int | None = None) -> ChainEngine:
    """With the `parser` named, or else the one in the model's folder, or else the one that its config names."""
    config, device = model.config, str(model.device)
    if not (spec := parser or model.provenance.parser or config.parser):
        raise EvtempError(f"the model in {model.name_or_path or 'memory'} names no parser: give one with --parser")
    loaded = load_parser(spec, lang=next(iter(config.languages), "en"), device=device)
    return ChainEngine(
        model,
        tokenizer,
        in_scheme(loaded, config.parser_scheme),
        lambda: load(device=device, workers=workers).engine,
    )


def load_engine(
    folder: Path, config: Mapping[str, Any], *, device: str, workers: int | None, parser: str | None = None
) -> ChainEngine:
    return engine_for(*load_pretrained(folder, device=device, workers=workers), parser=parser, workers=workers)
