"""Score a model or a file of predictions against gold data, or compare two."""

import argparse
import json
import sys
from collections.abc import Sequence
from typing import Any

from ..document import Document
from ..errors import EvtempError
from ..formats import read
from ..scoring.evaluation import Evaluation
from ..scoring.matching import RULES
from ..tagging.loading import DEFAULT_MODEL
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", nargs="+", help="files or folders, scored together")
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
    gold = list(options.read_paths(arguments.gold, arguments))
    evaluations = [_evaluate(gold, kind, name, arguments) for kind, name in systems]
    names = [name for _, name in systems]
    if arguments.json:
        print(json.dumps(_as_json(names, evaluations, errors=arguments.errors), indent=2))
    else:
        from ..views.scores import print_evaluations

        print_evaluations(names, evaluations, sys.stdout, errors=arguments.errors)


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
