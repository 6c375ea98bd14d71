"""Score every shipped model and the baselines on every test set, and write docs/results.md and each scores.json.

    python benchmarks/results.py DATA

DATA is the folder of docs/data.md. Needs spaCy's en_core_web_sm, it_core_news_md and es_core_news_md.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import baselines
from pages import DOCS, fill, table
from robustness import robustness_table

import hf_evtemp
from hf_evtemp import STATUSES, Document, Tagger
from hf_evtemp.corpora import read_corpus
from hf_evtemp.corpora.sentences import LANGUAGES, read_validation
from hf_evtemp.scoring.calibration import status_calibration_error
from hf_evtemp.scoring.intervals import Interval, bootstrap
from hf_evtemp.scoring.matching import match_strict
from hf_evtemp.scoring.measures import Aligned, count_confusions, extent_scores, label_scores
from hf_evtemp.scoring.report import LABEL_OF, NEGATION_LABELS, predict
from hf_evtemp.tagging.loading import shipped_models
from hf_evtemp.training.data import DataSettings, load_source

# Each test set's title, and the corpus that the majority baseline counts in.
TEST_SETS = {
    "torque": ("TORQUE dev (en)", "tempeval3"),
    "tempeval3": ("TempEval-3 platinum (en)", "tempeval3"),
    "tempeval2-it": ("TempEval-2 Italian", "tempeval2-it"),
    "tempeval2-es": ("TempEval-2 Spanish", "tempeval2-es"),
}
PARTS_OF_SPEECH = {"nouns": ("NOUN", "PROPN"), "verbs": ("VERB", "AUX")}
PUBLISHED = [
    ["TempEval-3 platinum (en)", "ATT-1, the shared task's winner (published)", "81.0", "", "", "71.8"],
    ["TempEval-3 platinum (en)", "Reimers and Gurevych's released model (published)", "83.45", "", "", ""],
]
HEADERS = {
    "extents": ["Test set", "System", "Strict F1", "Nouns", "Verbs", "F1-class"],
    "status": ["Test set", "System", "Macro F1", *STATUSES, "Nouns", "Verbs", "On predicted spans", "ECE"],
    "negation": ["Test set", "System", "F1", "On predicted spans"],
}


@dataclass
class Outcome:
    """One system on one set."""

    found: Aligned | None
    labelled: Aligned

    @classmethod
    def of(cls, gold: Sequence[Document], tagger: Tagger, *, detect: bool = True) -> "Outcome":
        _, labelled = predict(gold, tagger, detect=False)
        # A model that gives only status takes its mentions from the default detector, as it does for users.
        found = list(tagger.pipe(replace(document, events=[]) for document in gold)) if detect else None
        return cls(found and align(gold, found), align(gold, labelled))


def align(gold: Sequence[Document], predicted: Sequence[Document]) -> Aligned:
    return [(g, p, match_strict(g, p)) for g, p in zip(gold, predicted, strict=True)]


def only(aligned: Aligned, tags: Sequence[str]) -> Aligned:
    def kept(document: Document) -> Document:
        return replace(document, events=[e for e in document.events if baselines.head_word(document, e).pos_ in tags])

    return align([kept(gold) for gold, _, _ in aligned], [kept(predicted) for _, predicted, _ in aligned])


def label_figure(aligned: Aligned, label: str, pick: Callable[[dict], float], *, spurious: bool = False) -> Interval:
    labels = STATUSES if label == "status" else NEGATION_LABELS
    counts = [count_confusions([document], LABEL_OF[label], spurious=spurious) for document in aligned]

    def measure(sample: Sequence[Counter]) -> float:
        total: Counter = Counter()
        for one in sample:
            total.update(one)
        return pick(label_scores(total, labels))

    return bootstrap(counts, measure)


def macro(scores: dict) -> float:
    return scores["macro_f1"]


def f1_of(*labels: str) -> Callable[[dict], float]:
    return lambda scores: fmean(scores["labels"][label]["f1"] for label in labels)


def cell(figure: Interval | None, *, interval: bool = True) -> str:
    if figure is None:
        return ""
    value, low, high = (f"{100 * number:.1f}" for number in figure)
    return f"{value} ({low}–{high})" if interval else value


def figures(outcome: Outcome, outputs: Sequence[str]) -> Iterator[tuple[str, dict[str, float], list[str]]]:
    """For each table that the system has a row in: its name, the figures for the model's card, and the cells."""
    found, labelled = outcome.found or [], outcome.labelled
    has = {name for name, label in LABEL_OF.items() if any(label(e) for gold, _, _ in labelled for e in gold.events)}
    has &= set(outputs)
    if "extent" in outputs and found[0][0].exhaustive:
        parts = [found, *(only(found, tags) for tags in PARTS_OF_SPEECH.values())]
        strict = [bootstrap(part, lambda sample: extent_scores(sample)["f1"]) for part in parts]
        classes = bootstrap(found, lambda sample: extent_scores(sample)["f1_class"]) if "class" in has else None
        card = {"strict f1": strict[0].value} | ({"f1-class": classes.value} if classes else {})
        yield "extents", card, [*map(cell, strict), cell(classes)]
    if "status" in has:
        overall = label_figure(labelled, "status", macro)
        cells = [cell(label_figure(labelled, "status", f1_of(status)), interval=False) for status in STATUSES]
        cells += [cell(label_figure(only(labelled, tags), "status", macro)) for tags in PARTS_OF_SPEECH.values()]
        cells.append(cell(label_figure(found, "status", macro)))
        scored = any(event.status_score for _, predicted, _ in labelled for event in predicted.events)
        cells.append(f"{status_calibration_error(labelled):.3f}" if scored else "")
        yield "status", {"status macro f1": overall.value}, [cell(overall), *cells]
    if "negation" in has:
        given = label_figure(labelled, "negation", f1_of("NEGATED"))
        detected = label_figure(found, "negation", f1_of("NEGATED"), spurious=True)
        yield "negation", {"negation f1": given.value}, [cell(given), cell(detected)]


def validation_table(systems: dict[str, Tagger], data: Path) -> str:
    unrest, news = (load_source(DataSettings(corpus=name), data).validation for name in ("unrest-en", "news-status-en"))
    sets = [(list(read_validation("status", lang)), "status", macro) for lang in LANGUAGES]
    sets.append(([document for documents, _, _ in sets for document in documents], "status", macro))
    sets += [(unrest, "status", f1_of("PAST", "ONGOING")), (news, "status", f1_of("FUTURE"))]
    negation = [document for lang in LANGUAGES for document in read_validation("negation", lang)]
    sets.append((negation, "negation", lambda scores: scores["micro_f1"]))

    def score(tagger: Tagger, gold: list[Document], label: str, pick: Callable[[dict], float]) -> str:
        if label not in tagger.outputs or not all(reads(tagger, document.lang) for document in gold):
            return ""
        return cell(label_figure(Outcome.of(gold, tagger, detect=False).labelled, label, pick))

    rows = [[name, *(score(tagger, *one) for one in sets)] for name, tagger in systems.items()]
    header = ["System", *(f"Hard nouns, {lang}" for lang in (*LANGUAGES, "all")), "Unrest", "FUTURE", "Negation"]
    return table(header, [row for row in rows if any(row[1:])])


def reads(tagger: Tagger, lang: str | None) -> bool:
    return not tagger.languages or lang in tagger.languages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    models = {name: hf_evtemp.load(name) for name in shipped_models()}
    named = {f"`{name}`": tagger for name, tagger in models.items()} | {"Tense rules": baselines.tense_rules()}
    rows, cards = defaultdict(list), defaultdict(list)
    tests = {corpus: list(read_corpus(corpus, data, "test")) for corpus in TEST_SETS}
    for corpus, (title, counted) in TEST_SETS.items():
        gold = tests[corpus]
        for name, tagger in (named | {"Majority": baselines.majority(list(read_corpus(counted, data)))}).items():
            if not reads(tagger, gold[0].lang):
                continue
            for kind, card, cells in figures(Outcome.of(gold, tagger), tagger.outputs):
                rows[kind].append([title, name, *cells])
                about = {"dataset": corpus, "split": "test", "language": gold[0].lang}
                cards[name.strip("`")] += [about | {"metric": m, "value": round(v, 4)} for m, v in card.items()]
        rows["extents"] += [row for row in PUBLISHED if row[0] == title]

    tables = {kind: table(header, rows[kind], text_columns=2) for kind, header in HEADERS.items()}
    tables["robustness"] = robustness_table(models, [document for gold in tests.values() for document in gold])
    fill(DOCS / "results.md", tables | {"validation": validation_table(named, data)})
    for name in models:
        scores = json.dumps(cards[name], indent=1) + "\n"
        Path(hf_evtemp.model_path(name), "scores.json").write_text(scores, encoding="utf-8")


if __name__ == "__main__":
    main()
