"""Unlabelled news text, and the model-labelled status of the unrest mentions in its English part."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..document import STATUSES, Document, Event
from ..errors import InputError
from ..formats import read
from .corpus import Corpus, standoff_labels

_PROTEST_NEWS = "Causal News Corpus (Tan et al. 2022), CC0; Global Voices, CC BY 3.0"


def _read_text(lang: str, data: Path, encoding: str | None = None) -> Iterator[Document]:
    if not (paths := sorted((data / "raw").glob(f"{lang}-*.jsonl"))):
        raise InputError(data / "raw", None, f"holds no {lang}-*.jsonl files")
    for path in paths:
        yield from read(path, encoding=encoding)


def _read_unrest(data: Path, encoding: str | None = None) -> Iterator[Document]:
    mentions = defaultdict(list)
    for row in standoff_labels("unrest-en-status.tsv"):
        if row["status"] != "NOT_EVENT":
            mentions[row["document"]].append(row)
    for name in ("en-protest-news.jsonl", "en-globalvoices.jsonl"):
        for document in read(data / "raw" / name, encoding=encoding):
            for row in mentions[str(document.id)]:
                start, end = int(row["start"]), int(row["end"])
                status = row["status"] if row["status"] in STATUSES else None
                negated = row["negated"] == "true"
                document.events.append(Event(start, end, document.text[start:end], None, status, negated))
            if document.events:
                yield document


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
