"""Dependency parses of the sentences that hold mentions, and the contexts that models read from them.

Importing this package imports neither torch, Stanza nor spaCy: `load_parser` imports the one it needs.
"""

from .cache import CachedParser
from .contexts import dependency_chain, word_window
from .loading import load_parser
from .sentence import ParsedMention, ParsedSentence, Parser, Scheme, Span

__all__ = [
    "CachedParser",
    "ParsedMention",
    "ParsedSentence",
    "Parser",
    "Scheme",
    "Span",
    "dependency_chain",
    "load_parser",
    "word_window",
]
