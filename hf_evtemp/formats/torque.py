"""TORQUE (Ning et al. 2020): status from the answers to its three default questions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..document import Document, Span
from ..errors import InputError
from .attributes import agreed
from .source import located

_STATUS_OF_QUESTION = {
    "What events have already finished?": "PAST",
    "What events have begun but has not finished?": "ONGOING",
    "What will happen in the future?": "FUTURE",
    # As the training set words them
    "What event has already finished?": "PAST",
    "What event has already happened?": "PAST",
    "What event has begun but has not finished?": "ONGOING",
    "What is happening now?": "ONGOING",
}


def is_torque(content: Any) -> bool:
    """The dev set, which maps names to passages, or one worker's batch of passages from the training set."""
    if not isinstance(content, dict):
        return False
    batch = content.get("passages")
    first = next(iter(batch if isinstance(batch, list) else content.values()), None)
    return isinstance(first, dict) and "question_answer_pairs" in first


def from_json(content: dict[str, Any], path: Path) -> Iterator[Document]:
    in_batch = isinstance(content.get("passages"), list)
    for name, passage in enumerate(content["passages"], 1) if in_batch else content.items():
        try:
            with located(path, None):
                record = _to_record(*_as_in_dev(passage)) if in_batch else _to_record(str(name), passage)
                document = Document.from_dict(record)
        except (LookupError, TypeError, AttributeError):
            raise InputError(path, None, f"passage {name} is not in TORQUE's layout") from None
        document.origin = f"{path} ({document.id})"
        document.unread.add("questions other than the three on status")
        yield document


def _as_in_dev(passage: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    events, asked = passage["events"][0], passage["question_answer_pairs"]
    questions = {pair["question"]: pair for pair in asked if pair.get("is_default_question")}
    return events["passageID"], passage | {"events": events, "question_answer_pairs": questions}


def _to_record(name: str, passage: dict[str, Any]) -> dict[str, Any]:
    statuses: dict[Span, list[str]] = defaultdict(list, {span: [] for span in _spans(passage["events"])})
    for question, answered in passage["question_answer_pairs"].items():
        if question in _STATUS_OF_QUESTION:
            for span in _spans(answered):
                statuses[span].append(_STATUS_OF_QUESTION[question])
    return {
        "id": name,
        "text": passage["passage"],
        "lang": "en",
        "source_doc": re.sub(r"^docid_|_sentid_\d+$", "", name),
        "exhaustive": False,  # its notion of an event is not TimeML's
        "events": [{"start": s, "end": e, "status": agreed(statuses[s, e])} for s, e in sorted(statuses)],
    }


def _spans(question: dict[str, Any]) -> list[Span]:
    pairs = (indices.strip("()").split(",") for indices in question["answer"]["indices"])
    return [(int(start), int(end)) for start, end in pairs]
