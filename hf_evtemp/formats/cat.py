"""CAT XML, in the flavours of EVENTI, MEANTIME and EventStoryLine."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path

from lxml import etree

from ..document import EVENT_CLASSES, Document, Event, parse_label
from ..errors import InputError
from .detokenize import event_on_tokens, lay_out
from .source import located
from .timeml import agreed, parse_polarity

_STATUS_FROM_TIME = {"AFTER": "PAST", "BEFORE": "FUTURE"}


def from_tree(root: etree._Element, path: Path) -> Document:
    tokens = root.findall("token")
    sentences = groupby(tokens, key=lambda token: token.get("sentence"))
    document, spans = lay_out(
        root.get("doc_name") or path.stem,
        [[(token.text or "").strip() for token in sentence] for _, sentence in sentences],
    )
    document.lang, document.origin = root.get("lang"), str(path)
    span_of_token = {token.get("t_id"): span for token, span in zip(tokens, spans, strict=True)}
    statuses = _linked_statuses(root)

    for markable in root.iterfind("Markables/*"):
        tag = str(markable.tag)
        if tag not in ("EVENT", "EVENT_MENTION") and not tag.startswith(("ACTION_", "NEG_ACTION_")):
            continue
        # MEANTIME and EventStoryLine, which use the other tags, mark only some sentences.
        document.exhaustive &= tag == "EVENT"
        anchors = [anchor.get("t_id") for anchor in markable.iterfind("token_anchor")]
        if missing := [anchor for anchor in anchors if anchor not in span_of_token]:
            raise InputError(path, markable.sourceline, f"no token has t_id {missing[0]!r}")
        # A markable without tokens is an instance that groups mentions.
        if anchored := [span for anchor in anchors if (span := span_of_token[anchor])]:
            event = event_on_tokens(document.text, anchored)
            event.status = agreed(statuses[markable.get("m_id")])
            with located(path, markable.sourceline):
                _read_labels(markable, event)
            document.events.append(event)
    document.events.sort(key=lambda event: (event.start, event.end))
    return document


def _read_labels(markable: etree._Element, event: Event) -> None:
    event.extra["id"] = markable.get("m_id")
    event.event_class = parse_label(markable.get("class"), EVENT_CLASSES, "class")
    if "ACTION_" in str(markable.tag):
        event.negated = str(markable.tag).startswith("NEG_")
    else:
        event.negated = parse_polarity(markable.get("polarity"))
    if markable.get("time") == "FUTURE":  # NON_FUTURE may be past or ongoing
        event.status = "FUTURE"


def _linked_statuses(root: etree._Element) -> dict[str | None, list[str | None]]:
    """EventStoryLine's links from the creation time to events, by the event's m_id."""
    creation_times = {time.get("m_id") for time in root.iterfind("Markables/*[@DCT='TRUE']")}
    statuses: dict[str | None, list[str | None]] = defaultdict(list)
    for link in root.iterfind("Relations/TLINK"):
        source, target = link.find("source"), link.find("target")
        if source is not None and target is not None and source.get("m_id") in creation_times:
            statuses[target.get("m_id")].append(_STATUS_FROM_TIME.get(link.get("relType", "")))
    return statuses
