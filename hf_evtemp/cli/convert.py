"""Write documents in another format."""

import argparse
import logging
from collections.abc import Iterable, Iterator

from ..document import Document
from ..errors import EvtempError
from ..formats.writing import FORMATS, TABLE_FORMATS, format_of, write
from .options import add_date_options, add_input_options, read_paths, refuse_overwriting

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="files, folders or globs; - is standard input")
    parser.add_argument("-o", "--output", metavar="OUT", help="a file or folder (default: standard output)")
    parser.add_argument("--format", choices=FORMATS, help="default: by OUT's suffix, or jsonl")
    add_input_options(parser)
    add = parser.add_argument_group("for an HTML report").add_argument
    add_date_options(add)
    add("--include-negated", action="store_true", help="count negated events")


def run(arguments: argparse.Namespace) -> None:
    refuse_overwriting(arguments.paths, arguments.output, input_format=arguments.input_format)
    output = None if arguments.output == "-" else arguments.output
    format = format_of(output, arguments.format)
    report = {name: getattr(arguments, name) for name in ("date_column", "date_order", "include_negated")}
    if format != "html" and any(report.values()):
        raise EvtempError("--date-column, --date-order and --include-negated are for an HTML report")
    documents = _naming_unread(read_paths(arguments.paths, arguments))
    write(_counting_rowless(documents) if format in TABLE_FORMATS else documents, output, format=format, **report)


def _counting_rowless(documents: Iterable[Document]) -> Iterator[Document]:
    """Converting articles from one kind of table to another would give an empty one."""
    total = rowless = 0
    for document in documents:
        total, rowless = total + 1, rowless + (not document.events)
        yield document
    if total and rowless == total:
        raise EvtempError("a table has a row for each event, and the input has none: use `evtemp tag`, or write .jsonl")
    if rowless:
        logger.warning("a table has a row for each event, so %d document(s) without events are not in it", rowless)


def _naming_unread(documents: Iterable[Document]) -> Iterator[Document]:
    unread: set[str] = set()
    for document in documents:
        unread |= document.unread
        yield document
    if unread:
        logger.warning("only text and events are converted, not the input's: %s", "; ".join(sorted(unread)))
