"""The public corpora that recipes can name: each one's folders, splits, repairs and credit."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from ..document import Document
from ..errors import EvtempError
from . import eventi, eventstatus, news, partial, sentences, tempeval2, tempeval3
from .corpus import Corpus

CORPORA: dict[str, Corpus] = {
    "tempeval3": tempeval3.GOLD,
    "tempeval3-silver": tempeval3.SILVER,
    "tempeval3-silver-text": tempeval3.SILVER_TEXT,
    "tempeval2-it": tempeval2.ITALIAN,
    "tempeval2-es": tempeval2.SPANISH,
    "torque": partial.TORQUE,
    "meantime": partial.MEANTIME,
    "eventstoryline": partial.EVENT_STORY_LINE,
    "eventi": eventi.EVENTI,
    "eventstatus-en": eventstatus.ENGLISH,
    "eventstatus-es": eventstatus.SPANISH,
    "unrest-en": news.UNREST,
    **{f"news-{lang}": corpus for lang, corpus in news.TEXT.items()},
    **{f"news-status-{lang}": corpus for lang, corpus in news.LABELLED.items()},
    **sentences.SENTENCES,
}


def read_corpus(
    name: str, data: str | PathLike[str], split: str = "train", *, encoding: str | None = None
) -> Iterator[Document]:
    """The documents of one split of a named corpus, from the data folder."""
    if name not in CORPORA:
        raise EvtempError(f"unknown corpus {name!r}; expected one of {', '.join(CORPORA)}")
    corpus = CORPORA[name]
    if split not in corpus.splits:
        raise EvtempError(f"corpus {name} has no split {split!r}, only {', '.join(corpus.splits)}")
    for document in corpus.splits[split](Path(data), encoding):
        document.lang = document.lang or corpus.lang
        yield document
