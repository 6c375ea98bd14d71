"""Score a model, or a file of predictions, against gold data."""

import argparse
import json
import sys

from ..formats import read
from ..scoring import score, score_tagger
from ..scoring.matching import RULES
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", nargs="+", help="files or folders, scored together")
    system = parser.add_mutually_exclusive_group()
    system.add_argument("--model", metavar="M", help=options.MODEL_HELP)
    system.add_argument("--predictions", metavar="PATH", help="documents with the gold data's ids and texts")
    parser.add_argument("--rule", choices=RULES, default=RULES[0], help="of relaxed matching (default: eventi)")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    options.add_input_options(parser)
    options.add_running_options(parser)


def run(arguments: argparse.Namespace) -> None:
    gold = options.read_paths(arguments.gold, arguments)
    if arguments.predictions is None:
        report = score_tagger(gold, options.load_tagger(arguments), rule=arguments.rule)
    else:
        report = score(gold, read(arguments.predictions), rule=arguments.rule)
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        from ..views.scores import print_report

        print_report(report, sys.stdout)
