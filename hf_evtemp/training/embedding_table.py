"""Tables 1 to 3 and Figure 1 of Caselli (2018), for any corpus and any word vectors."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from ..corpora import read_corpus
from ..document import Document
from ..errors import EvtempError, InputError, require
from ..formats import read
from ..formats.writing import open_output
from ..scoring import score
from ..scoring.comparison import mcnemar, mistakes, recall_by_pos
from ..scoring.measures import NO_EVENT
from ..views.embedding_figure import draw_figure
from ..views.embedding_table import describe_table
from ..views.grids import parts_as_markdown, print_parts
from .bilstm_crf_setup import ModelSettings, learnt_outputs
from .corpus_counts import count_events, fill_parts_of_speech
from .data import DataSettings, Source, digest, load_sources
from .embedding_runs import Result, Runs
from .loop import TrainingSettings
from .processes import share_out
from .recipe import Recipe
from .run import Run
from .svm_cascade import analyse, load_analyser, run_cascade
from .vector_sources import VectorSource

BASELINE = "SVM cascade"

_MEASURES = ("recall", "precision", "f1", "f1_class")


@dataclass(frozen=True, kw_only=True)
class ComparisonSettings:
    """A recipe's `[comparison]` table."""

    title: str
    spacy_package: str  # gives the baseline its features, and events that lack one their part of speech
    seeds: list[int] = field(default_factory=lambda: [1, 2, 3])
    test_split: str = "test"  # of the corpora in [[data]]
    test_path: str | None = None  # replaces it; relative to the data folder

    def __post_init__(self) -> None:
        if not self.seeds or min(self.seeds) < 0 or len(set(self.seeds)) < len(self.seeds):
            raise ValueError("'seeds' must be different numbers from 0 up, and at least one")


def train(recipe: Recipe, data_dir: Path, output: Path) -> None:
    recipe.allow("comparison", "model", "training", "data", "vectors")
    settings = recipe.table("comparison", ComparisonSettings)
    model, training = recipe.table("model", ModelSettings), recipe.table("training", TrainingSettings)
    rows = recipe.tables("vectors", VectorSource)
    if not rows or len({"", BASELINE, *(row.name for row in rows)}) < len(rows) + 2:
        raise InputError(recipe.path, None, "give [[vectors]] for each row, each with a 'name' of its own")
    sources = [_only_learnt(source) for source in load_sources(recipe.tables("data", DataSettings), data_dir)]
    learnt_outputs(sources)
    splits = {
        "train": [document for source in sources for document in source.train],
        "validation": [document for source in sources for document in source.validation],
        "test": _read_test(settings, sources, data_dir),
    }
    run = Run(recipe, sources, output)
    if run.finished:
        table = json.loads((output / "table.json").read_bytes())
        if table["test_sha256"] != digest(splits["test"]):
            raise InputError(output, None, "holds the table for other test data; give an empty folder with -o")
    else:
        require("matplotlib", "research")  # now, and not after the last run
        for row in rows:
            row.check(data_dir)
        runs = Runs(model=model, training=training, sources=sources, splits=splits, data_dir=data_dir, work=run.work)
        table = _compare(settings, rows, runs)
        with open_output(output / "table.json") as stream:
            stream.write(json.dumps(table, indent=1) + "\n")
        with open_output(output / "table.md") as stream:
            stream.write(parts_as_markdown(describe_table(table)))
        draw_figure(table, output / "figure.png")
        run.finish({})
    print_parts(describe_table(table), sys.stdout)


def _only_learnt(source: Source) -> Source:
    """Classes that the recipe leaves out are neither counted nor given to the baseline."""
    if "class" not in source.settings.labels:
        for document in [*source.train, *source.validation]:
            document.events = [replace(event, event_class=None) for event in document.events]
    return source


def _read_test(settings: ComparisonSettings, sources: Sequence[Source], data_dir: Path) -> list[Document]:
    tables = [source.settings for source in sources]
    if settings.test_path:
        test = list(read(data_dir / settings.test_path, encoding=tables[0].encoding))
    else:
        splits = (read_corpus(t.corpus, data_dir, settings.test_split, encoding=t.encoding) for t in tables if t.corpus)
        test = [document for split in splits for document in split]
    if not any(document.events and document.exhaustive for document in test):
        raise EvtempError("no test documents that mark every event: name a corpus in [[data]], or give a 'test_path'")
    return test


def _compare(settings: ComparisonSettings, rows: Sequence[VectorSource], runs: Runs) -> dict[str, Any]:
    test = runs.splits["test"]
    nlp = load_analyser(settings.spacy_package)
    analysed = {name: analyse(documents, nlp) for name, documents in runs.splits.items()}
    tagged_pos = sum(map(fill_parts_of_speech, analysed.values()))
    baseline = runs.kept(settings.spacy_package, lambda _: Result(*run_cascade(**analysed)))
    results: dict[str, list[Result]] = {row.name: [] for row in rows}
    for seed in settings.seeds:
        for row, result in zip(rows, share_out(partial(runs.network, seed=seed), rows), strict=True):
            results[row.name].append(result)
    # The analyses that need one run for a row take the one that validated best.
    chosen = {name: max(found, key=lambda run: run.facts["validation_score"]) for name, found in results.items()}
    return {
        "title": settings.title,
        "seeds": settings.seeds,
        "test_sha256": digest(test),
        "tagged_pos": tagged_pos,
        "spacy_package": settings.spacy_package,
        "corpus": {name: count_events(documents) for name, documents in runs.splits.items()},
        "rows": {
            name: _summarise(test, results[name])
            | _errors(test, run.predicted)
            | {"mcnemar": {k: mcnemar(test, run.predicted, baseline.predicted, label=k) for k in ("extent", "class")}}
            for name, run in chosen.items()
        }
        | {BASELINE: _summarise(test, [baseline]) | _errors(test, baseline.predicted)},
    }


def _summarise(test: Sequence[Document], results: Sequence[Result]) -> dict[str, Any]:
    """Each run's scores, and their means with the sample standard deviation."""
    reports = [score(test, result.predicted) for result in results]
    classed = any(event.event_class for result in results for document in result.predicted for event in document.events)
    summary: dict[str, Any] = {"runs": [result.facts for result in results]}
    for match in ("strict", "relaxed"):
        values = {measure: [report[match][measure] for report in reports] for measure in _MEASURES}
        summary[match] = {
            measure: {"mean": fmean(runs), "spread": stdev(runs) if len(runs) > 1 else None, "runs": runs}
            for measure, runs in values.items()
            if measure != "f1_class" or (classed and None not in runs)
        }
    return summary


def _errors(test: Sequence[Document], predicted: Sequence[Document]) -> dict[str, Any]:
    wrong: Counter[str] = Counter()
    for (_, given), events in mistakes(test, predicted, "class").items():
        if given != NO_EVENT:
            wrong[given] += len(events)
    return {"recall_by_pos": recall_by_pos(test, predicted), "wrong_classes": dict(wrong)}
