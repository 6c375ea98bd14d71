"""Which of the user's columns hold the text, the id and the date."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from ..errors import InputError
from .source import ReadOptions

# As `_letters` spells them. "summary", "title" and "description" are no one's obvious text.
_TEXT_NAME = re.compile(
    r"(?:article|story|full|main|raw)?(?:text|body|contents?)|article|story|bodytext|sentence"
    r"|testo|articolo|contenuto|corpo|texto|art[ií]culo|contenido|cuerpo"
)
_ID_NAME = re.compile(r"(?:doc|document|article|story|text|u|uu|gu)?id|identifier")
_DATE_NAME = re.compile(
    r"(?:pub|publish|published|publication|article)date|datepublished|published(?:at|on)?|datetime"
    r"|data(?:dipubblicazione)?|fecha(?:depublicaci[oó]n)?"
)


class NoTextColumn(InputError):
    """A table that may hold something other than documents."""


class Chosen(NamedTuple):
    """The user's name for each field of ours, or None."""

    text: str | None
    id: str | None
    lang: str | None
    events: str | None
    id_guessed: bool


def find_column(names: Iterable[str], column: str) -> str | None:
    """The name that is `column`, in any letter case. Raises ValueError if two are."""
    names = list(names)
    if column in names:
        return column
    matches = [name for name in names if name.strip().casefold() == column.strip().casefold()]
    if len(matches) > 1:
        raise ValueError(f"both {matches[0]!r} and {matches[1]!r} could be the {column} column")
    return matches[0] if matches else None


def text_candidates(names: Collection[str], options: ReadOptions) -> list[str]:
    """The names that could be the text column, of which there should be one."""
    wanted = options.text_column.strip().casefold()
    if options.text_column in names:
        return [name for name in names if name == options.text_column]
    if named := [name for name in names if name.strip().casefold() == wanted]:
        return named
    if options.text_column != "text":
        return text_candidates(names, ReadOptions()) if options.columns_optional else []
    return [name for name in names if _TEXT_NAME.fullmatch(_letters(name))]


def id_candidates(names: Collection[str]) -> list[str]:
    return [name for name in names if _ID_NAME.fullmatch(_letters(name))]


def date_candidates(names: Iterable[object]) -> list[str]:
    """Those that are "date" in any letter case, or else its other usual names."""
    spelt = {str(name): _letters(str(name)) for name in names}
    named = [name for name, letters in spelt.items() if letters == "date"]
    return ["date"] if "date" in spelt else named or [name for name in spelt if _DATE_NAME.fullmatch(spelt[name])]


@lru_cache(maxsize=64)  # a file's records nearly always have the same keys
def choose(names: tuple[str, ...], options: ReadOptions, noun: str = "field") -> Chosen:
    """Raises ValueError, with the names and the option, where there is doubt."""
    texts = text_candidates(names, options)
    if len(texts) > 1:
        doubt = f"both {texts[0]!r} and {texts[1]!r} could be the text"
        raise ValueError(f"{doubt} among {listed(names)}; name one with --text-column")
    if not texts:
        raise ValueError(f"no {options.text_column!r} {noun} among {listed(names)}; name it with --text-column")
    others = [name for name in names if name != texts[0]]
    try:
        identifier = find_column(others, options.id_column)
    except ValueError as error:
        raise ValueError(f"{error}; name one with --id-column") from None
    if identifier is None and options.id_column != "id" and not options.columns_optional:
        raise ValueError(f"no {options.id_column!r} {noun} among {listed(others)}; name it with --id-column")
    guesses = id_candidates(others) if identifier is None and "id" not in others else []
    guessed = len(guesses) == 1
    others = [name for name in others if name != identifier]
    lang, events = find_column(others, "lang"), find_column(others, "events")
    return Chosen(texts[0], guesses[0] if guessed else identifier, lang, events, guessed)


def unused_name(name: str, taken: Collection[str]) -> str:
    """Where a user's column goes when one of ours has its name."""
    name = f"original_{name}"
    return unused_name(name, taken) if name in taken else name


def listed(names: Collection[str]) -> str:
    return ", ".join(repr(name if len(name) <= 40 else f"{name[:39]}…") for name in names) or "its fields"


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()
