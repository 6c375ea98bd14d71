"""Choose a parser by name or path."""

from pathlib import Path

from ..errors import EvtempError
from .conllu_parser import ConlluParser
from .sentence import Parser
from .spacy_parser import SpacyParser, small_package

COMPACT_FOLDER = Path(__file__).parent.parent / "pretrained" / "depchain-lstm" / "parser"


def load_parser(spec: str | Path, *, lang: str, device: str = "cpu") -> Parser:
    """Load a parser for a language. `device` is for Stanza; spaCy runs on the CPU.

    `spec` is one of:

    - `compact`: the small English Stanza pipeline that ships with this package
    - `stanza`: Stanza's official models, downloaded on first use
    - `spacy` or `spacy:PACKAGE`: spaCy's small pipeline, or the one named
    - a `.conllu` file of ready parses in the UD scheme
    - a folder of Stanza models, such as a `parser` recipe makes
    """
    path = COMPACT_FOLDER if spec == "compact" else Path(spec)
    if isinstance(spec, str) and spec.partition(":")[0] == "spacy":
        return SpacyParser(spec.partition(":")[2] or small_package(lang), lang=lang)
    if path.suffix.lower() == ".conllu":
        return ConlluParser(path)
    if spec != "stanza" and not path.is_dir():
        raise EvtempError(f"unknown parser '{spec}': give compact, stanza, spacy[:PACKAGE], a .conllu file or a folder")

    from hf_evtemp.syntax.stanza_parser import StanzaParser  # imports torch, which takes seconds

    if spec == "stanza":
        return StanzaParser.official(lang=lang, device=device)
    return StanzaParser(path, lang=lang, device=device)
