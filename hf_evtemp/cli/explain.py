"""Show which words a model read for one mention, and which of them drove its status."""

import argparse
import json
import logging
from pathlib import Path

from ..document import Span
from ..errors import EvtempError, require
from . import options

logger = logging.getLogger(__name__)

_MODEL = "depchain-lstm"
_FIGURES = {"both": ("tree", "saliency"), "tree": ("tree",), "saliency": ("saliency",)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text", required=True, help="the sentence, or a text that holds it")
    parser.add_argument("--target", metavar="WORD", required=True, help="the mention, as one or more whole words")
    parser.add_argument("--occurrence", metavar="N", type=int, help="which one, if the text repeats it (default: 1)")
    parser.add_argument(
        "--model", metavar="M", default=_MODEL, help=f"fast, accurate, a folder or a Hub id (default: {_MODEL})"
    )
    parser.add_argument("-o", "--output", metavar="FIGURE", help="also draw a figure, as .png, .svg or .pdf")
    parser.add_argument(
        "--figure", choices=_FIGURES, help="for a chain model: the tree, the heat map, or both (default)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with a figure for each word")
    options.add_running_options(parser)


def run(arguments: argparse.Namespace) -> None:
    span = _find_target(arguments.text, arguments.target, arguments.occurrence)
    if arguments.output is not None:
        if Path(arguments.output).suffix.lower() not in (".png", ".svg", ".pdf"):
            raise EvtempError(f"{arguments.output}: end the figure's name in .png, .svg or .pdf")
        require("matplotlib", "research")
    tagger = options.load_tagger(arguments.model, arguments)

    from ..tagging.explanation import explain
    from ..views.explanations import draw_explanation, explanation_text

    explanation = explain(tagger, arguments.text, span)
    if arguments.output is not None:
        draw_explanation(explanation, Path(arguments.output), panels=_FIGURES.get(arguments.figure))
    if arguments.json:
        print(json.dumps({"start": span[0], "end": span[1]} | explanation.to_dict()))
    else:
        print(explanation_text(explanation))


def _find_target(text: str, target: str, occurrence: int | None) -> Span:
    """Whole words only, so that "protest" is not found in "protesters"; in any letter case."""
    from ..models.words import normalize_word, split_words

    words = split_words(text)
    forms, wanted = ([normalize_word(f).casefold() for f in w.forms] for w in (words, split_words(target)))
    found = [first for first in range(len(forms)) if wanted and forms[first : first + len(wanted)] == wanted]
    if not found:
        raise EvtempError(f"the text has no word {target!r}")
    if occurrence is None and len(found) > 1:
        logger.warning("%r occurs %d times; this is the first, and --occurrence chooses another", target, len(found))
    if occurrence is not None and not 1 <= occurrence <= len(found):
        raise EvtempError(f"--occurrence must be from 1 to {len(found)} for {target!r}, not {occurrence}")
    first = found[(occurrence or 1) - 1]
    return int(words.starts[first]), int(words.ends[first + len(wanted) - 1])
