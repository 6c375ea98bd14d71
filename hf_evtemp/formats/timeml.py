"""TimeML 1.2.1, as TempEval-3 spells it. Status is a TLINK between an event and the creation time."""

import logging
import re
from collections import defaultdict
from pathlib import Path

from lxml import etree

from ..document import EVENT_CLASSES, Document, Event, parse_label
from .attributes import agreed, parse_polarity, parse_pos, unread_attributes
from .losses import Losses, count_fields, flatten
from .source import located
from .xml import check_xml_characters, xml_text

logger = logging.getLogger(__name__)

_RELATION_OF_STATUS = {"PAST": "BEFORE", "ONGOING": "INCLUDES", "FUTURE": "AFTER"}
# IS_INCLUDED means "on the same day", which is not ongoing.
_STATUS_FROM_EVENT = {"BEFORE": "PAST", "IBEFORE": "PAST", "INCLUDES": "ONGOING", "AFTER": "FUTURE", "IAFTER": "FUTURE"}
_STATUS_FROM_TIME = {
    "AFTER": "PAST",
    "IAFTER": "PAST",
    "IS_INCLUDED": "ONGOING",
    "BEFORE": "FUTURE",
    "IBEFORE": "FUTURE",
}
_UNKNOWN_DATE = "XXXX-XX-XX"
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def from_tree(root: etree._Element, path: Path) -> Document:
    body = root.find(".//TEXT")
    text, events = _read_inline(root if body is None else body, path)
    if outside := len(root.findall(".//EVENT")) - len(events):
        logger.warning("%s: left out %d event(s) outside <TEXT>, as TempEval-3 does", path, outside)
    document = Document((root.findtext("DOCID") or "").strip() or path.stem, text, events, root.get(_LANG))
    document.exhaustive, document.origin = root.get("exhaustive") != "false", str(path)

    times = root.findall(".//TIMEX3[@functionInDocument='CREATION_TIME']") or root.findall(
        ".//TIMEX3[@functionInDocument='PUBLICATION_TIME']"
    )
    if times and (date := times[0].get("value", _UNKNOWN_DATE)) != _UNKNOWN_DATE:
        document.extra["date"] = date
    if (title := root.find("TITLE")) is not None:
        document.extra["title"] = "".join(title.itertext()).strip()
    _read_links(root, path, events, {time.get("tid", "") for time in times})
    ours = len(times) + sum(event.status is not None for event in events)
    if sum(1 for _ in root.iter("TIMEX3", "TLINK", "SLINK", "ALINK", "SIGNAL")) > ours:
        document.unread.add("time expressions, signals and links other than status")
    document.unread.update(*map(unread_attributes, root.iter("EVENT", "MAKEINSTANCE")))
    return document


def _read_inline(body: etree._Element, path: Path) -> tuple[str, list[Event]]:
    pieces: list[str] = []
    length = 0
    starts: list[int] = []
    marked: list[tuple[int, int, etree._Element]] = []
    for action, element in etree.iterwalk(body, events=("start", "end")):
        if element.tag == "EVENT" and action == "start":
            starts.append(length)
        elif element.tag == "EVENT":
            marked.append((starts.pop(), length, element))
        piece = element.text if action == "start" else None if element is body else element.tail
        pieces.append(piece or "")
        length += len(pieces[-1])

    text, events = "".join(pieces), []
    for start, end, element in sorted(marked, key=lambda mark: mark[:2]):
        with located(path, element.sourceline):
            event = Event(start, end, text[start:end], parse_label(element.get("class"), EVENT_CLASSES, "class"))
            event.negated = parse_polarity(element.get("polarity"))
            event.extra["id"] = element.get("eid")
            event.check(text)
        events.append(event)
    return text, events


def _read_links(root: etree._Element, path: Path, events: list[Event], creation_times: set[str]) -> None:
    event_of_instance = {}
    polarities: dict[str | None, list[bool | None]] = defaultdict(list)
    parts_of_speech = {}
    for instance in root.iter("MAKEINSTANCE"):
        parts_of_speech[instance.get("eventID")] = parse_pos(instance.get("pos"))
        event_of_instance[instance.get("eiid")] = instance.get("eventID")
        with located(path, instance.sourceline):
            polarities[instance.get("eventID")].append(parse_polarity(instance.get("polarity")))

    statuses: dict[str | None, list[str | None]] = defaultdict(list)
    for link in root.iter("TLINK"):
        relation = link.get("relType", "").upper()
        if link.get("relatedToTime") in creation_times and (source := link.get("eventInstanceID")):
            statuses[event_of_instance.get(source, source)].append(_STATUS_FROM_EVENT.get(relation))
        elif link.get("timeID") in creation_times and (target := link.get("relatedToEventInstance")):
            statuses[event_of_instance.get(target, target)].append(_STATUS_FROM_TIME.get(relation))

    for event in events:
        event.negated = agreed([event.negated, *polarities[event.extra["id"]]])
        event.status = agreed(statuses[event.extra["id"]])
        if pos := parts_of_speech.get(event.extra["id"]):
            event.extra["pos"] = pos


def dumps(document: Document, lost: Losses) -> str:
    date, title = document.extra.get("date"), document.extra.get("title")
    check_xml_characters(document, document.text, date, title)
    count_fields(document, lost, kept=("date", "title"), kept_on_events=("id", "pos"))
    if document.token_spans or document.sentence_spans:
        lost["token and sentence spans"] += 1
    root = etree.Element("TimeML")
    if document.lang:
        root.set(_LANG, document.lang)
    if not document.exhaustive:
        root.set("exhaustive", "false")
    etree.SubElement(root, "DOCID").text = str(document.id)
    value = str(date or _UNKNOWN_DATE)
    time = {"tid": "t0", "type": "DATE", "value": value, "functionInDocument": "CREATION_TIME"}
    etree.SubElement(etree.SubElement(root, "DCT"), "TIMEX3", time).text = value
    if title is not None:
        etree.SubElement(root, "TITLE").text = str(title)

    events = flatten(document.events, lost)
    ids = [str(event.extra.get("id")) for event in events]
    if len(set(ids)) < len(ids) or not all(re.fullmatch(r"e\d+", eid) for eid in ids):
        ids = [f"e{number}" for number in range(1, len(events) + 1)]
    _write_inline(etree.SubElement(root, "TEXT"), document, events, ids)
    for eid, event in zip(ids, events, strict=True):
        instance = etree.SubElement(root, "MAKEINSTANCE", eventID=eid, eiid=f"ei{eid[1:]}")
        if event.negated is not None:
            instance.set("polarity", "NEG" if event.negated else "POS")
        if pos := parse_pos(event.extra.get("pos")):
            instance.set("pos", pos)
    for eid, event in zip(ids, events, strict=True):
        if event.status:
            link = {"lid": f"l{eid[1:]}", "eventInstanceID": f"ei{eid[1:]}", "relatedToTime": "t0"}
            etree.SubElement(root, "TLINK", link, relType=_RELATION_OF_STATUS[event.status])
    return xml_text(root)


def _write_inline(body: etree._Element, document: Document, events: list[Event], ids: list[str]) -> None:
    next_starts = [event.start for event in events] + [len(document.text)]
    body.text = document.text[: next_starts[0]]
    for eid, event, next_start in zip(ids, events, next_starts[1:], strict=True):
        element = etree.SubElement(body, "EVENT", eid=eid)
        if event.event_class:
            element.set("class", event.event_class)
        element.text, element.tail = document.text[event.start : event.end], document.text[event.end : next_start]
