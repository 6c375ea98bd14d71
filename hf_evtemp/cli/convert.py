"""Write documents in another format."""

import argparse
import logging
from collections.abc import Iterable, Iterator

from ..document import Document
from ..formats.writing import FORMATS
from .options import add_input_options, read_paths, refuse_overwriting, write_output

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="files or folders; - is standard input")
    parser.add_argument("-o", "--output", metavar="OUT", help="a file or folder (default: standard output)")
    parser.add_argument("--format", choices=FORMATS, help="default: by OUT's suffix, or jsonl")
    add_input_options(parser)


def run(arguments: argparse.Namespace) -> None:
    refuse_overwriting(arguments.paths, arguments.output)
    write_output(_naming_unread(read_paths(arguments.paths, arguments)), arguments.output, arguments.format)


def _naming_unread(documents: Iterable[Document]) -> Iterator[Document]:
    unread: set[str] = set()
    for document in documents:
        unread |= document.unread
        yield document
    if unread:
        logger.warning("only text and events are converted, not the input's: %s", "; ".join(sorted(unread)))
