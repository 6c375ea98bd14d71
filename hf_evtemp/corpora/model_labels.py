"""The project's stand-off status labels. A language model gave them, reading each word in its context."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ..document import STATUSES, Document, Event
from ..errors import EvtempError
from .corpus import standoff_labels

# Corpora in which we labelled the events that had no status.
MODEL_LABELLED = ("tempeval3", "tempeval2-it", "torque", "unrest-en")


def labels_by_document(name: str) -> Mapping[str, list[dict[str, str]]]:
    rows = defaultdict(list)
    for row in standoff_labels(name):
        rows[row["document"]].append(row)
    return rows


def labelled_event(row: Mapping[str, str], document: Document) -> Event:
    start, end = int(row["start"]), int(row["end"])
    if not (text := document.text[start:end]).strip() or text != text.strip():
        raise EvtempError(f"{document.place}: its text is not the one that our labels were made for")
    return Event(start, end, text, None, row["status"] if row["status"] in STATUSES else None, row["negated"] == "true")


def add_model_labels(corpus: str, documents: Iterable[Document]) -> None:
    """Fill in what the corpus leaves unknown. People's labels stand, and extents are not learnt from ours."""
    rows = labels_by_document(f"{corpus}-more-status.tsv")
    for document in documents:
        for ours in (labelled_event(row, document) for row in rows[str(document.id)]):
            theirs = [event for event in document.events if event.start < ours.end and ours.start < event.end]
            for event in theirs:
                event.status = event.status or ours.status
                event.negated = ours.negated if event.negated is None else event.negated
            if not theirs and not document.exhaustive:
                ours.extra["learn_extent"] = False
                document.events.append(ours)
