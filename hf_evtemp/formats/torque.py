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
}


def is_torque(content: Any) -> bool:
    first = next(iter(content.values()), None) if isinstance(content, dict) else None
    return isinstance(first, dict) and "question_answer_pairs" in first


def from_json(passages: dict[str, Any], path: Path) -> Iterator[Document]:
    for name, passage in passages.items():
        try:
            with located(path, None):
                document = Document.from_dict(_to_record(name, passage))
        except (KeyError, TypeError, AttributeError):
            raise InputError(path, None, f"passage {name} is not in TORQUE's layout") from None
        document.origin = f"{path} ({name})"
        document.unread.add("questions other than the three on status")
        yield document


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
