"""Options that several subcommands share."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from ..document import Document
from ..formats import read
from ..formats.reading import INPUT_FORMATS, input_files
from ..tagging import outputs
from ..tagging.dates import DATE_ORDERS
from ..tagging.loading import DEFAULT_MODEL, load
from ..tagging.tagger import Tagger

MODEL_HELP = f"a shipped model's name, a folder or a Hub id (default: {DEFAULT_MODEL})"


def add_input_options(parser: argparse.ArgumentParser) -> None:
    for name in ("text", "id"):
        text = f"the column that holds the {name} (default: the obvious one)"
        parser.add_argument(f"--{name}-column", metavar="C", default=name, help=text)
    parser.add_argument("--encoding", metavar="E", help="of the input (default: UTF-8)")
    parser.add_argument(
        "--input-format",
        choices=INPUT_FORMATS,
        help="of standard input or of a file with another suffix (default: by suffix or content)",
    )


def add_running_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", metavar="N", type=int, help="CPU cores to use in all (default: all)")
    parser.add_argument("--device", metavar="D", default="cpu", help="cpu (the default), cuda, cuda:1, mps")
    parser.add_argument(
        "--parser",
        metavar="P",
        help="for a model that reads syntax: stanza, spacy[:PACKAGE], a folder or a .conllu file",
    )


def add_date_options(add: Callable[..., object]) -> None:
    add("--date-column", metavar="C", help="the column that holds each document's date (default: the obvious one)")
    add("--date-order", choices=DATE_ORDERS, help="of day, month and year, in dates such as 03/04/2026")


def load_tagger(model: str, arguments: argparse.Namespace) -> Tagger:
    return load(model, device=arguments.device, workers=arguments.workers, parser=arguments.parser)


def read_paths(paths: Sequence[str], arguments: argparse.Namespace) -> Iterator[Document]:
    """Checks now that every path is there, and reads later."""
    options = {name: getattr(arguments, name) for name in ("encoding", "text_column", "id_column", "input_format")}
    return chain.from_iterable([read(path, **options) for path in paths])


def refuse_overwriting(paths: Sequence[str], output: str | None, *, input_format: str | None = None) -> None:
    files = [file for path in paths for file in input_files(path, input_format=input_format)]
    outputs.refuse_overwriting(paths, files, None if output == "-" else output)
