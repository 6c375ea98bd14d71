"""Options that several subcommands share."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import TextIO

from ..document import Document
from ..errors import EvtempError
from ..formats import read, write
from ..formats.writing import open_output, write_stream
from ..tagging.loading import DEFAULT_MODEL, load
from ..tagging.tagger import Tagger

MODEL_HELP = f"a shipped model's name, a folder or a Hub id (default: {DEFAULT_MODEL})"


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text-column", metavar="C", default="text", help="the field that holds the text")
    parser.add_argument("--id-column", metavar="C", default="id", help="the field that holds the id")
    parser.add_argument("--encoding", metavar="E", help="of the input (default: UTF-8)")


def add_running_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", metavar="N", type=int, help="CPU cores to use in all (default: all)")
    parser.add_argument("--device", metavar="D", default="cpu", help="cpu (the default), cuda, cuda:1, mps")
    parser.add_argument(
        "--parser",
        metavar="P",
        help="for a model that reads syntax: stanza, spacy[:PACKAGE], a folder or a .conllu file",
    )


def load_tagger(model: str, arguments: argparse.Namespace) -> Tagger:
    return load(model, device=arguments.device, workers=arguments.workers, parser=arguments.parser)


def read_paths(paths: Sequence[str], arguments: argparse.Namespace) -> Iterator[Document]:
    """Checks now that every path is there, and reads later."""
    options = {name: getattr(arguments, name) for name in ("encoding", "text_column", "id_column")}
    return chain.from_iterable([read(path, **options) for path in paths])


def refuse_overwriting(paths: Sequence[str], output: str | None) -> None:
    """An input's own labels, or its format, would be lost."""
    if output in (None, "-") or not (target := Path(str(output)).resolve()).exists():
        return
    for source in (Path(path).resolve() for path in paths if path != "-"):
        if target.is_relative_to(source) or target == source.parent:
            raise EvtempError(f"{output} is also an input, holds one or lies in one; give another name with -o")


def open_text(output: str | None) -> AbstractContextManager[TextIO]:
    return nullcontext(sys.stdout) if output in (None, "-") else open_output(Path(str(output)))


def write_output(documents: Iterable[Document], output: str | None, format: str | None) -> None:
    if output in (None, "-"):
        write_stream(documents, sys.stdout, format or "jsonl")
    else:
        write(documents, str(output), format=format)
