"""Find events, with their class, status and negation."""

import argparse
import signal
import sys
from typing import Any

from ..document import Document
from ..errors import EvtempError, counted
from ..formats.writing import FORMATS
from ..tagging.jobs import tag_files
from ..tagging.loading import DEFAULT_MODEL
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="*", help="files, folders, globs or datasets; - is standard input")
    add("--text", help="tag this text")
    add("--model", metavar="M", default=DEFAULT_MODEL, help=options.MODEL_HELP)
    add("-o", "--output", metavar="OUT", help="a file, or FOLDER/ for a resumable job (default: standard output)")
    add(
        "--format",
        choices=("table", *FORMATS),
        help="default: by OUT's suffix; without OUT, marked text on a terminal and jsonl in a pipe",
    )
    add("--given-spans", action="store_true", help="label the input's events, and detect none")
    options.add_input_options(parser)
    options.add_running_options(parser)

    add = parser.add_argument_group("filters").add_argument
    lists: dict[str, Any] = {"action": "extend", "type": lambda text: text.split(",")}
    add("--keywords", metavar="W,W…", help="only these words and phrases, where they name events; or unrest", **lists)
    add("--status", metavar="S", help="only PAST, ONGOING or FUTURE events, or several between commas", **lists)
    add("--include-negated", action="store_true", help="keep negated events in --status and in a report's counts")
    add("--min-score", metavar="P", type=float, help="only events with at least this score, from 0 to 1")
    add("--min-status-score", metavar="P", type=float, help="the same for the score of their status")
    options.add_date_options(add)
    add("--since", metavar="DATE", help="only documents of this day or later")

    add = parser.add_argument_group("big jobs").add_argument
    add("--shard-size", metavar="N", type=int, help="records in each file of a folder (default: by their length)")
    add("--cluster", metavar="ADDRESS", help="run on the workers of this Dask scheduler")


def run(arguments: argparse.Namespace) -> None:
    settings = {name: value for name, value in vars(arguments).items() if name not in ("paths", "text", "run")}
    to_terminal = arguments.output in (None, "-") and sys.stdout.isatty()
    if to_terminal and not arguments.format:
        settings["format"] = "terminal"
    progress = sys.stderr.isatty() and not to_terminal and arguments.text is None
    # Batch systems and containers stop a job so. Exiting by an exception ends its workers and clears up.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        counts = tag_files(_inputs(arguments), progress=progress, **settings)
    finally:
        signal.signal(signal.SIGTERM, before)
    if counts["bad_records"]:
        bad, good = counted(counts["bad_records"], "bad record"), counted(counts["documents"], "document")
        raise EvtempError(f"set aside {bad}, and went on with {good}")


def _inputs(arguments: argparse.Namespace) -> list[str | Document]:
    if arguments.text is not None:
        if arguments.paths or arguments.given_spans:
            raise EvtempError("--text goes with neither a PATH nor --given-spans")
        return [Document("text", arguments.text)]
    if not arguments.paths and sys.stdin.isatty():
        raise EvtempError("nothing to tag: give a PATH, --text TEXT, or - to type it in")
    return arguments.paths or ["-"]
