"""What a document holds that a target format cannot."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from ..document import Document, Event

Losses = Counter[str]  # how often each kind of thing was left out


def count_fields(document: Document, lost: Losses, *, kept: Collection[str], kept_on_events: Collection[str]) -> None:
    lost.update(f"the field {name!r}" for name in document.extra if name not in kept)
    for event in document.events:
        lost.update(f"the event field {name!r}" for name in event.extra if name not in kept_on_events)
        if event.score is not None or event.status_score is not None:
            lost["scores"] += 1


def flatten(events: list[Event], lost: Losses) -> list[Event]:
    """For inline formats: a discontinuous event keeps its first part, and of overlapping ones the first stays."""
    flat: list[Event] = []
    for event in sorted(events, key=lambda event: (event.spans[0][0], -event.spans[0][1])):
        start, end = event.spans[0]
        if flat and start < flat[-1].end:
            lost["events that overlap an earlier one"] += 1
            continue
        if len(event.spans) > 1:
            lost["the later parts of discontinuous events"] += 1
        flat.append(replace(event, start=start, end=end, parts=None))
    return flat
