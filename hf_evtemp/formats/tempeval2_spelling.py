"""Undo the spelling of TempEval-2's tokens: `e'` for `è`, `per-cento`, `*SI`, `<<`."""

import re

from ..models.words import restore_accent

# "<UNK>" stands where the corpus lost a dash or a quotation mark.
_SYMBOLS = {"<<": "«", ">>": "»", '""""': '"', "<UNK>": "–", "_": "–", "\xad": "–"}
_REPEATED_CLITIC = re.compile(r"\*[A-Z]+")
_ACCENT = re.compile(r"(?<![\w'])[^\W\d]*[aeiou]'(?!\w)", re.IGNORECASE)
# Italian prepositions, articles and conjunctions. Hyphens beside one join a phrase, not a compound.
_FUNCTION_WORD = re.compile(
    r"(?:a|de|da|ne|su)(?:l|i|gli|ll[oae’])|ad?|di|da|in|con|su|per|tra|fra|il|l[oae’]|e|che|se|pur",
    re.IGNORECASE,
)


def restore_spelling(token: str, lang: str | None) -> str:
    """The token as a newspaper prints it; empty for one that only the corpus has."""
    if token in _SYMBOLS:
        return _SYMBOLS[token]
    token = token.replace("_", " ").strip()
    if lang not in ("it", None):
        return token
    if _REPEATED_CLITIC.fullmatch(token):  # "esserci *CI" repeats the verb's own clitic
        return ""
    token = _ACCENT.sub(lambda word: restore_accent(word[0]), token.replace('"""', "")).replace("'", "’")
    words = token.split("-")
    if len(words) > 1 and any(map(_FUNCTION_WORD.fullmatch, words)):
        return re.sub(r"(?<=’) ", "", " ".join(words))
    return token
