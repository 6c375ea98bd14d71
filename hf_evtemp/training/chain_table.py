"""Table 1 of Dai et al., on any corpus with status labels."""

import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from ..document import STATUSES
from ..errors import EvtempError, InputError, require
from ..formats.writing import open_output
from ..scoring.t_test import paired_t_test
from ..syntax import ParsedMention
from ..tagging.chain import contexts_of, parse_mentions
from ..views.chain_table import as_markdown, print_table
from .chain_examples import ParserSettings, open_parser, with_status
from .chain_folds import TUNING, CrossValidation, ProtocolSettings, assign_folds, status_scores
from .chain_setup import ModelSettings, VocabularySettings, build_tokenizer, make_vocabulary
from .data import DataSettings, Source, load_source, source_document
from .loop import TrainingSettings
from .recipe import Recipe
from .run import Run
from .vectors import VectorSettings

_TARGETS = {"noun": ("NOUN", "PROPN"), "verb": ("VERB", "AUX")}
_MEASURES = ("macro_f1", "micro_f1")


@dataclass(frozen=True, kw_only=True)
class RowSettings:
    """One `[[row]]` table."""

    name: str
    model: dict[str, Any] = field(default_factory=dict)  # what differs from the recipe's [model]
    against: list[str] = field(default_factory=list)  # the rows that t-tests compare it with


def train(recipe: Recipe, data_dir: Path, output: Path) -> None:
    recipe.allow("title", "protocol", "parser", "vectors", "vocabulary", "model", "training", "data", "row")
    require("scipy.stats", "research")  # now, and not after the last fold
    rows = _read_rows(recipe)
    protocol, training = recipe.table("protocol", ProtocolSettings), recipe.table("training", TrainingSettings)
    parsing, vocabulary = recipe.table("parser", ParserSettings), recipe.table("vocabulary", VocabularySettings)
    vector_source = recipe.table("vectors", VectorSettings)
    sources = _load_sources(recipe, data_dir)
    run = Run(recipe, sources, output)
    if run.finished:
        print_table(json.loads((output / "table.json").read_bytes()), sys.stdout)
        return

    documents = [document for source in sources for document in source.train]
    gold = np.array([event.status for document in documents for event in document.events], object)
    folds = assign_folds([source_document(d) for d in documents for _ in d.events], protocol, training.seed)
    mentions = parse_mentions(open_parser(parsing, sources, data_dir, run.work)[0], documents)
    # Only words and their pretrained vectors come from the held-out text; no label does.
    counts = Counter(word for sentence in dict.fromkeys(m.sentence for m in mentions) for word in sentence.words)
    vectors = make_vocabulary(counts, vocabulary, vector_source, data_dir)

    results = {}
    for row, settings in rows:
        contexts = contexts_of(mentions, settings)
        tokenizer = build_tokenizer(settings, vectors.words, contexts)
        predicted, chosen = CrossValidation(
            name=row.name,
            settings=settings,
            training=training,
            protocol=protocol,
            vectors=vectors,
            tokenizer=tokenizer,
            rows=[tokenizer.encode_context(context) for context in contexts],
            gold=gold,
            folds=folds,
            work=run.work,
            fingerprint=repr(([source.describe() for source in sources], parsing, vocabulary, vector_source)),
        ).run()
        lengths = np.array([len(context.words) for context in contexts])
        results[row.name] = chosen | _score_row(gold, predicted, folds, mentions, lengths)

    table = {
        "title": str(recipe.content.get("title", ", ".join(source.name for source in sources))),
        "folds": protocol.folds,
        "mentions": {
            name: {status: int((gold[part] == status).sum()) for status in STATUSES}
            for name, part in (("test", folds != TUNING), ("tuning", folds == TUNING))
        },
        "rows": results,
        "t_tests": [_compare(results, row.name, baseline) for row, _ in rows for baseline in row.against],
    }
    for name, content in (("table.json", json.dumps(table, indent=1) + "\n"), ("table.md", as_markdown(table))):
        with open_output(output / name) as stream:
            stream.write(content)
    run.finish({})
    print_table(table, sys.stdout)


def _read_rows(recipe: Recipe) -> list[tuple[RowSettings, ModelSettings]]:
    rows = recipe.tables("row", RowSettings)
    names = [row.name for row in rows]
    if not rows or len(set(names)) < len(names):
        raise InputError(recipe.path, None, "give a [[row]] for each model, each with a name of its own")
    if unknown := {name for row in rows for name in row.against} - set(names):
        raise InputError(recipe.path, None, f"'against' names {min(unknown)!r}, which is no [[row]]")
    shared = vars(recipe.table("model", ModelSettings))
    return [(row, recipe.parse(shared | row.model, ModelSettings, f"[[row]] {row.name}")) for row in rows]


def _load_sources(recipe: Recipe, data_dir: Path) -> list[Source]:
    tables = recipe.tables("data", DataSettings)
    if unread := {key for table in recipe.content.get("data", []) for key in table} - {
        "corpus",
        "path",
        "lang",
        "encoding",
    }:
        raise InputError(recipe.path, None, f"[[data]]: {min(unread)!r} has no meaning in a cross-validation")
    sources = [load_source(replace(table, validation_share=0.0), data_dir) for table in tables]
    sources = [replace(source, train=with_status(source.train)) for source in sources]
    if not any(document.events for source in sources for document in source.train):
        raise EvtempError("the recipe's [[data]] holds no event with a status")
    return sources


def _score_row(
    gold: np.ndarray, predicted: np.ndarray, folds: np.ndarray, mentions: Sequence[ParsedMention], lengths: np.ndarray
) -> dict[str, Any]:
    """Scores over the predictions of all folds together, and each fold's own for the t-tests."""
    tags = np.array([mention.sentence.upos[mention.head] for mention in mentions])
    parts = {"all": folds != TUNING} | {name: (folds != TUNING) & np.isin(tags, of) for name, of in _TARGETS.items()}
    by_fold = [status_scores(gold[folds == fold], predicted[folds == fold]) for fold in range(folds.max() + 1)]
    return {
        "targets": {
            name: {"mentions": int(part.sum()), "mean_length": fmean(lengths[part])}
            | status_scores(gold[part], predicted[part])
            for name, part in parts.items()
            if part.any()
        },
        "by_fold": {measure: [scores[measure] for scores in by_fold] for measure in _MEASURES},
    }


def _compare(results: Mapping[str, Any], name: str, baseline: str) -> dict[str, Any]:
    ours, theirs = results[name]["by_fold"], results[baseline]["by_fold"]
    return {"row": name, "against": baseline} | {m: paired_t_test(ours[m], theirs[m]) for m in _MEASURES}
