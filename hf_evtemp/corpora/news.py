"""Unlabelled news text, and the parts of it whose status is model-labelled."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from ..document import Document
from ..errors import InputError
from ..formats import read
from ..models.windows import split_windows
from ..models.words import split_words
from .corpus import Corpus
from .model_labels import labelled_event, labels_by_document
from .tempeval3 import SILVER_TEXT, read_silver_text

_PROTEST_NEWS = "Causal News Corpus (Tan et al. 2022), CC0; Global Voices, CC BY 3.0"
_PASSAGE_WORDS = 64  # as the labels were given


def _read_text(lang: str, data: Path, encoding: str | None = None) -> Iterator[Document]:
    if not (paths := sorted((data / "raw").glob(f"{lang}-*.jsonl"))):
        raise InputError(data / "raw", None, f"holds no {lang}-*.jsonl files")
    for path in paths:
        yield from read(path, encoding=encoding)


def _read_unrest(data: Path, encoding: str | None = None) -> Iterator[Document]:
    mentions = labels_by_document("unrest-en-status.tsv")
    for name in ("en-protest-news.jsonl", "en-globalvoices.jsonl"):
        for document in read(data / "raw" / name, encoding=encoding):
            for row in mentions[str(document.id)]:
                event = labelled_event(row, document)
                if row["status"] == "NOT_EVENT":
                    document.extra.setdefault("non_events", []).append([event.start, event.end])
                else:
                    document.events.append(event)
            if document.events:
                yield document


def _read_labelled(lang: str, data: Path, encoding: str | None = None) -> Iterator[Document]:
    """The passages that hold our labels, each as a document of its own."""
    rows = labels_by_document(f"news-{lang}-status.tsv")
    for article in chain(_read_text(lang, data, encoding), read_silver_text(data, encoding) if lang == "en" else ()):
        if not (events := [labelled_event(row, article) for row in rows[str(article.id)]]):
            continue
        words = split_words(article.text)
        for window in split_windows(article.text, words, pack_words=_PASSAGE_WORDS):
            start, end = int(words.starts[window.keep_start]), int(words.ends[window.keep_end - 1])
            inside = [
                replace(event, start=event.start - start, end=event.end - start, extra={"learn_extent": False})
                for event in events
                if start <= event.start and event.end <= end
            ]
            if inside:
                text, extra = article.text[start:end], {"source_doc": article.id}
                yield Document(f"{article.id}@{start}", text, inside, exhaustive=False, extra=extra)


TEXT = {
    lang: Corpus(
        lang=lang,
        credit=f"{credit}; NTREX (Federmann et al. 2022), CC BY-SA 4.0",
        splits={"train": partial(_read_text, lang)},
    )
    for lang, credit in [
        ("en", _PROTEST_NEWS),
        ("it", "Wikinews, CC BY 2.5"),
        ("es", "AnCora (Taulé et al. 2008), CC BY 4.0; Global Voices, CC BY 3.0"),
    ]
}
UNREST = Corpus(
    lang="en", credit=f"{_PROTEST_NEWS}; status model-labelled by this project", splits={"train": _read_unrest}
)
LABELLED = {
    lang: Corpus(
        lang=lang,
        credit=f"{text.credit}{f'; {SILVER_TEXT.credit}' * (lang == 'en')}; status model-labelled by this project",
        splits={"train": partial(_read_labelled, lang)},
    )
    for lang, text in TEXT.items()
}
