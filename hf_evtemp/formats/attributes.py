"""TimeML's event attributes, which several formats share."""

from collections.abc import Collection
from typing import TypeVar

from lxml import etree

from ..document import parse_label

_PARTS_OF_SPEECH = {"VERB": "VERB", "NOUN": "NOUN", "ADJ": "ADJECTIVE", "PREP": "PREPOSITION"}
_UNREAD = ("tense", "aspect", "modality", "mood", "vform", "certainty")

_Label = TypeVar("_Label")


def parse_polarity(value: str | None) -> bool | None:
    """Whether a polarity means negated."""
    polarity = parse_label(value, ("POS", "NEG", "UNDERSPECIFIED"), "polarity")
    return {"POS": False, "NEG": True}.get(polarity or "")


def parse_pos(value: object) -> str | None:
    """VERB, NOUN, ADJECTIVE, PREPOSITION or OTHER, from a corpus's long or short name."""
    name = str(value or "").strip().upper()
    if name in ("", "UNKNOWN"):
        return None
    return next((pos for prefix, pos in _PARTS_OF_SPEECH.items() if name.startswith(prefix)), "OTHER")


def unread_attributes(event: etree._Element) -> set[str]:
    return {name for name in _UNREAD if event.get(name)}


def agreed(labels: Collection[_Label | None]) -> _Label | None:
    """The label on which all that give one agree; unknown where they conflict."""
    given = set(labels) - {None}
    return given.pop() if len(given) == 1 else None
