"""Score a model or a file of predictions against gold data, or compare two."""

import argparse
import json
import logging
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from ..document import Document
from ..errors import EvtempError
from ..formats import read
from ..formats.dataset import VALIDATION_SPLITS, StoredDataset, is_dataset
from ..formats.source import ReadOptions
from ..scoring.evaluation import Evaluation
from ..scoring.matching import RULES
from ..tagging.loading import DEFAULT_MODEL
from . import options

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", nargs="+", help="files, folders or datasets, scored together")
    parser.add_argument("--config", metavar="C", help="of a dataset (default: documents)")
    parser.add_argument("--split", metavar="S", help="of a dataset (default: test, else validation, else train)")
    systems = parser.add_argument_group("systems", "Give one, or any two to compare them.")
    for kind, metavar, text in [
        ("model", "M", options.MODEL_HELP),
        ("predictions", "PATH", "documents with the gold data's ids and texts"),
    ]:
        tagged = lambda name, kind=kind: (kind, name)  # noqa: E731
        systems.add_argument(f"--{kind}", metavar=metavar, help=text, dest="systems", action="append", type=tagged)
    parser.add_argument("--errors", action="store_true", help="list the errors in context, grouped by confusion")
    parser.add_argument("--rule", choices=RULES, default=RULES[0], help="of relaxed matching (default: eventi)")
    parser.add_argument("--json", action="store_true", help="print JSON, with scores as fractions")
    options.add_input_options(parser)
    options.add_running_options(parser)


def run(arguments: argparse.Namespace) -> None:
    systems = arguments.systems or [("model", DEFAULT_MODEL)]
    if len(systems) > 2:
        raise EvtempError("give one system, or two to compare")
    if (arguments.config or arguments.split) and not any(map(is_dataset, arguments.gold)):
        raise EvtempError("--config and --split are for a dataset folder or a dataset's Hub id")
    gold = [document for path in arguments.gold for document in _read_gold(path, arguments)]
    evaluations = [_evaluate(gold, kind, name, arguments) for kind, name in systems]
    names = [name for _, name in systems]
    if arguments.json:
        print(json.dumps(_as_json(names, evaluations, errors=arguments.errors), indent=2))
    else:
        from ..views.scores import print_evaluations

        print_evaluations(names, evaluations, sys.stdout, errors=arguments.errors)


def _read_gold(path: str, arguments: argparse.Namespace) -> Iterable[Document]:
    if not is_dataset(path):
        return options.read_paths([path], arguments)
    stored = StoredDataset.open(path)
    config = stored.config(arguments.config)
    split = arguments.split or stored.split(config, ("test", *VALIDATION_SPLITS)) or "train"
    columns = ReadOptions(text_column=arguments.text_column, id_column=arguments.id_column)
    documents = list(stored.documents(config, split, columns))
    logger.info("%s: scoring on the split '%s' of the config '%s'", path, split, config)
    return documents


def _evaluate(gold: list[Document], kind: str, name: str, arguments: argparse.Namespace) -> Evaluation:
    if kind == "model":
        return Evaluation.of_tagger(gold, options.load_tagger(name, arguments), rule=arguments.rule)
    predictions = read(name, text_column=arguments.text_column, id_column=arguments.id_column, columns_optional=True)
    return Evaluation.of_predictions(gold, predictions, rule=arguments.rule)


def _as_json(names: Sequence[str], evaluations: Sequence[Evaluation], *, errors: bool) -> dict[str, Any]:
    reports = [one.report() | ({"errors": one.error_records()} if errors else {}) for one in evaluations]
    if len(reports) == 1:
        return reports[0]
    named = [{"name": name} | report for name, report in zip(names, reports, strict=True)]
    return {"systems": named, "mcnemar": evaluations[0].significance(evaluations[1])}
