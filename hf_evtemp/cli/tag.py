"""Find events, with their class, status and negation."""

import argparse
import sys
from collections.abc import Iterable, Iterator

from ..document import Document
from ..errors import EvtempError
from ..formats.writing import FORMATS
from ..tagging.loading import DEFAULT_MODEL
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="files or folders; - is standard input")
    parser.add_argument("--text", help="tag this text")
    parser.add_argument("--model", metavar="M", default=DEFAULT_MODEL, help=options.MODEL_HELP)
    parser.add_argument("-o", "--output", metavar="OUT", help="a file or folder (default: standard output)")
    parser.add_argument(
        "--format",
        choices=("table", *FORMATS),
        help="default: by OUT's suffix; without OUT, table on a terminal and jsonl in a pipe",
    )
    parser.add_argument("--given-spans", action="store_true", help="label the input's events, and detect none")
    options.add_input_options(parser)
    options.add_running_options(parser)


def run(arguments: argparse.Namespace) -> None:
    options.refuse_overwriting(arguments.paths, arguments.output)
    documents = _read_input(arguments)
    tagger = options.load_tagger(arguments.model, arguments)
    tagged: Iterable[Document] = tagger.pipe(documents, given_spans=arguments.given_spans)
    to_terminal = arguments.output in (None, "-") and sys.stdout.isatty()
    if sys.stderr.isatty() and not to_terminal:
        from tqdm import tqdm

        tagged = tqdm(tagged, unit=" documents", delay=1, leave=False)
    if arguments.format == "table" or (to_terminal and not arguments.format):
        from ..views.events import print_events

        with options.open_text(arguments.output) as stream:
            print_events(tagged, stream)
    else:
        options.write_output(tagged, arguments.output, arguments.format)


def _read_input(arguments: argparse.Namespace) -> Iterable[Document]:
    if arguments.text is not None:
        if arguments.paths or arguments.given_spans:
            raise EvtempError("--text goes with neither a PATH nor --given-spans")
        return [Document("text", arguments.text)]
    if not arguments.paths and sys.stdin.isatty():
        raise EvtempError("nothing to tag: give a PATH, --text TEXT, or - to type it in")
    documents = options.read_paths(arguments.paths or ["-"], arguments)
    return _with_spans(documents) if arguments.given_spans else documents


def _with_spans(documents: Iterable[Document]) -> Iterator[Document]:
    """Input that has no place for spans at all is a mistake; a document with none of its own is not."""
    first, has_events = None, False
    for document in documents:
        first = first or document
        has_events = has_events or document.exhaustive or bool(document.events)
        yield document
    if first and not has_events:
        raise EvtempError(f"{first.place}: it has no 'events' for --given-spans to label, and nor has the rest")
