"""Each corpus's terms as its source states them, and what follows for copies of it and for weights trained on it."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Terms:
    stated: str
    weights: str  # what follows for a model trained on it
    license: str = "other"  # as a card's metadata names it
    restricted: bool = False  # its text may not be passed on, so it never goes into a public repository


_RESEARCH = "No licence grants the use of its text, so treat the weights as for research."
_CREDIT = "Credit it when you share the weights."
_SHARE_ALIKE = "Credit it when you share the weights; its share-alike condition may extend to them."
_MODEL_LABELS = " The status labels are model-labelled by this project, under Apache-2.0."

UNKNOWN = Terms(
    stated="Not recorded: the files were the user's own.",
    weights="The weights follow whatever terms those files have.",
    license="unknown",
)
# The corpora whose publishers hold their text come as TimeML and CAT XML, and a file need not say whose it is.
UNIDENTIFIED = "unidentified-xml"
_UNIDENTIFIED = Terms(
    stated="TimeML or CAT XML of unknown origin, whose text is taken to be its publishers'.",
    weights=UNKNOWN.weights,
    restricted=True,
)
_OURS = Terms(
    stated="This project's own text, under Apache-2.0.", weights="No further condition.", license="apache-2.0"
)
_TEMPEVAL3 = Terms(
    stated="Released for the shared task with no licence stated; the text is its publishers'.",
    weights=_RESEARCH,
    restricted=True,
)
_TEMPEVAL2 = Terms(
    stated="Annotations CC BY-SA 3.0; the text is its publishers'.",
    weights=f"{_RESEARCH} The annotations' share-alike condition may extend to them.",
    restricted=True,
)
_EVENTSTATUS = Terms(
    stated="Sold by the Linguistic Data Consortium (LDC2017T09) under its licence agreement.",
    weights="Your agreement with the LDC decides how the weights may be used and shared.",
    restricted=True,
)
_NTREX = "NTREX, CC BY-SA 4.0"
_PROTEST_NEWS = "Causal News Corpus, CC0; Global Voices, CC BY 3.0"
_NEWS = {
    "en": Terms(stated=f"{_PROTEST_NEWS}; {_NTREX}.", weights=_SHARE_ALIKE, license="cc-by-sa-4.0"),
    "it": Terms(stated=f"Wikinews, CC BY 2.5; {_NTREX}.", weights=_SHARE_ALIKE, license="cc-by-sa-4.0"),
    "es": Terms(
        stated=f"AnCora, CC BY 4.0 upstream (an older copy says GPL-3.0); Global Voices, CC BY 3.0; {_NTREX}.",
        weights=_SHARE_ALIKE,
    ),
}

TERMS: dict[str, Terms] = {
    "tempeval3": Terms(
        stated=f"{_TEMPEVAL3.stated} TimeBank-Dense and EventTime state no terms.", weights=_RESEARCH, restricted=True
    ),
    "tempeval3-silver": _TEMPEVAL3,
    "tempeval3-silver-text": _TEMPEVAL3,
    "tempeval2-it": _TEMPEVAL2,
    "tempeval2-es": _TEMPEVAL2,
    "torque": Terms(
        stated="Annotations Apache-2.0; the text is TempEval-3's, and so its publishers'.",
        weights=_RESEARCH,
        restricted=True,
    ),
    "meantime": Terms(stated="CC BY 4.0.", weights=_CREDIT, license="cc-by-4.0"),
    "eventstoryline": Terms(stated="CC BY 3.0.", weights=_CREDIT, license="cc-by-3.0"),
    "eventi": Terms(
        stated="Distributed by the European Language Grid (corpus 7376) on its terms; the text is its publishers'.",
        weights="The terms under which you obtained it decide how the weights may be used and shared.",
        restricted=True,
    ),
    "eventstatus-en": _EVENTSTATUS,
    "eventstatus-es": _EVENTSTATUS,
    "unrest-en": Terms(stated=f"{_PROTEST_NEWS}.{_MODEL_LABELS}", weights=_CREDIT, license="cc-by-3.0"),
    **{f"news-{lang}": terms for lang, terms in _NEWS.items()},
    **{
        f"news-status-{lang}": Terms(stated=terms.stated + _MODEL_LABELS, weights=terms.weights, license=terms.license)
        for lang, terms in _NEWS.items()
        if lang != "en"
    },
    "news-status-en": Terms(
        stated=f"{_NEWS['en'].stated} Part is TempEval-3's silver text, which is its publishers'.{_MODEL_LABELS}",
        weights=f"{_RESEARCH} NTREX's share-alike condition may extend to them.",
        restricted=True,
    ),
    **{f"{kind}-{lang}": _OURS for kind in ("written", "written-more", "written-extra", "generated") for lang in _NEWS},
}


def terms_of(name: str | None) -> Terms:
    """The terms of a corpus that recipes can name, or UNKNOWN for anything else."""
    return _UNIDENTIFIED if name == UNIDENTIFIED else TERMS.get(name or "", UNKNOWN)


def license_of(terms: Iterable[Terms]) -> str:
    """The one licence that covers them all, as a card's metadata names it, or else "other"."""
    licenses = {one.license for one in terms}
    if len(licenses) > 1:
        licenses.discard(_OURS.license)
    return licenses.pop() if len(licenses) == 1 else "other"
