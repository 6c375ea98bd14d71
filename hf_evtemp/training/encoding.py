"""Labelled documents as rows for transformers' `Trainer`, made as a recipe makes its examples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..document import STATUSES, Document
from ..errors import EvtempError
from ..formats.dataset import to_documents
from ..models.configuration_base import IGNORED
from ..models.heads import EXTENT, HEADS
from ..models.word_features import as_inputs
from ..tagging.chain import contexts_of, engine_for, parse_mentions
from ..tagging.passage import Passage
from .bilstm_crf_examples import make_sentences
from .joint_examples import gold_labels, make_examples

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict

Row = Mapping[str, Any]


def encode_dataset(
    rows: Iterable[Any], model: Any, tokenizer: Any, *, labels: Sequence[str] | None = None
) -> "Dataset | DatasetDict":
    """The model's inputs and `labels`, from a dataset, a dict of splits, or `Document`s or their records.

    A row of the result is a window of words or, for a chain model, a mention. Nothing is cut off, and what a
    document leaves unlabelled gives no loss. `labels` limits which of the model's outputs are learnt.
    The rows' `labels` are ids, as collators and metrics expect; what one id cannot say is in `extra_targets`.
    """
    from datasets import Dataset, DatasetDict

    if isinstance(rows, Mapping):
        return DatasetDict({name: encode_dataset(rows[name], model, tokenizer, labels=labels) for name in rows})
    outputs = model.config.outputs
    if unknown := set(labels or ()) - set(outputs):
        raise EvtempError(f"the model has no output {min(unknown)!r}, only {', '.join(outputs)}")
    heads = [name for name in HEADS if name in (labels or outputs)]
    encoded = list(_ENCODERS[model.config.model_type](list(_documents(rows)), model, tokenizer, heads))
    if not encoded:
        raise EvtempError(f"the rows hold nothing to learn: no {' or '.join(heads)} label")
    return Dataset.from_list(encoded)


def _documents(rows: Iterable[Any]) -> Iterator[Document]:
    if hasattr(rows, "column_names"):
        yield from to_documents(rows)
        return
    for position, row in enumerate(rows):
        if not isinstance(row, Document | Mapping):
            raise TypeError(f"expected a dataset, Documents or records, not {type(row).__name__}")
        try:
            yield row if isinstance(row, Document) else Document.from_dict(row, default_id=position)
        except ValueError as error:
            raise EvtempError(f"document {position}: {error}") from None


def _windows(documents: list[Document], model: Any, tokenizer: Any, heads: Sequence[str]) -> Iterator[Row]:
    passage = Passage(documents, pack_words=model.config.pack_words)
    for example in make_examples(passage, gold_labels(passage, heads), tokenizer.word_encoder()):
        yield {"input_ids": example.ids} | _as_ids(example.labels, example.labels[:, EXTENT])


def _sentences(documents: list[Document], model: Any, tokenizer: Any, heads: Sequence[str]) -> Iterator[Row]:
    passage, classes = Passage(documents, pack_words=0), model.config.tag_classes
    for sentence in make_sentences(passage, heads, tokenizer.features, classes=classes, weight=1.0):
        yield as_inputs(sentence.rows) | _as_ids(sentence.allowed, sentence.allowed)


def _as_ids(targets: np.ndarray, choices: np.ndarray) -> dict[str, np.ndarray]:
    """`choices` are the first columns of the 0-or-1 `targets`. A word that has just one of those gets its id."""
    labels, extra = np.where(choices.sum(1) == 1, choices.argmax(1), IGNORED), targets.astype(np.int8)
    extra[labels != IGNORED, : choices.shape[1]] = 0
    return {"labels": labels, "extra_targets": extra}


def _mentions(documents: list[Document], model: Any, tokenizer: Any, heads: Sequence[str]) -> Iterator[Row]:
    events = [[event for event in document.events if event.status] for document in documents]
    mentions = parse_mentions(engine_for(model, tokenizer).parser, documents, events)
    statuses = (str(event.status) for found in events for event in found)
    for context, status in zip(contexts_of(mentions, model.config), statuses, strict=True):
        yield tokenizer.encode_context(context) | {"labels": STATUSES.index(status)}


_ENCODERS = {"evtemp-joint": _windows, "evtemp-bilstm-crf": _sentences, "evtemp-chain": _mentions}
