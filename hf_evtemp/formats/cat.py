"""CAT XML, in the flavours of EVENTI, MEANTIME and EventStoryLine."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path

from lxml import etree

from ..document import EVENT_CLASSES, STATUSES, Document, Event, parse_label
from ..errors import InputError
from .attributes import agreed, parse_polarity, parse_pos, unread_attributes
from .detokenize import event_on_tokens, lay_out
from .losses import Losses, count_fields
from .source import located
from .tokens import Tokens
from .xml import check_xml_characters, xml_text

_STATUS_FROM_TIME = {"AFTER": "PAST", "BEFORE": "FUTURE"}


def from_tree(root: etree._Element, path: Path) -> Document:
    tokens = root.findall("token")
    if not tokens and root.find("Markables") is None:
        raise InputError(path, root.sourceline, "not CAT XML: <Document> has neither <token> nor <Markables>")
    sentences = groupby(tokens, key=lambda token: token.get("sentence"))
    document, spans = lay_out(
        root.get("doc_name") or path.stem,
        [[(token.text or "").strip() for token in sentence] for _, sentence in sentences],
    )
    document.lang, document.origin = root.get("lang"), str(path)
    span_of_token = {token.get("t_id"): span for token, span in zip(tokens, spans, strict=True)}
    document.exhaustive = root.get("exhaustive") != "false"
    ids = [token.get("t_id") for token, span in zip(tokens, spans, strict=True) if span]
    if ids != _numbered(len(ids)):  # the official scorer compares these
        document.extra["token_ids"] = ids
    statuses = _linked_statuses(root)

    for markable in root.iterfind("Markables/*"):
        tag = str(markable.tag)
        if tag not in ("EVENT", "EVENT_MENTION") and not tag.startswith(("ACTION_", "NEG_ACTION_")):
            document.unread.add(f"<{tag}>")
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
                read_labels(markable, event)
            document.unread |= unread_attributes(markable)
            document.events.append(event)
    document.events.sort(key=lambda event: (event.start, event.end))
    document.unread |= {f"<{relation.tag!s}>" for relation in root.iterfind("Relations/*")}
    return document


def read_labels(markable: etree._Element, event: Event) -> None:
    event.extra["id"] = markable.get("m_id") or markable.get("id")
    if pos := parse_pos(markable.get("pos")):
        event.extra["pos"] = pos
    event.status = parse_label(markable.get("status"), STATUSES, "status") or event.status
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


def _numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def dumps(document: Document, lost: Losses) -> str:
    """EVENTI's flavour, with the tokens and ids that the document was read with. Status is an attribute."""
    count_fields(document, lost, kept=("token_ids",), kept_on_events=("id", "pos"))
    tokens = Tokens(document, lost)
    ids = document.extra.get("token_ids")
    ids = (
        list(map(str, ids)) if isinstance(ids, list) and len(ids) == len(tokens.forms) else _numbered(len(tokens.forms))
    )
    check_xml_characters(document, *tokens.forms, *ids)
    root = etree.Element("Document", doc_name=str(document.id))
    if document.lang:
        root.set("lang", document.lang)
    if not document.exhaustive:
        root.set("exhaustive", "false")
    written = 0
    for number, sentence in enumerate(tokens.sentences):
        for position, index in enumerate(sentence):
            place = {"sentence": str(number), "number": str(position)}
            # The scorer finds a token by its position, so the corpus's empty tokens keep theirs.
            written += 1
            while ids[index].isdecimal() and written < int(ids[index]) <= 2 * len(ids) + 100:
                etree.SubElement(root, "token", t_id=str(written), attrib=place)
                written += 1
            etree.SubElement(root, "token", t_id=ids[index], attrib=place).text = tokens.forms[index]

    markables = etree.SubElement(root, "Markables")
    for number, event in enumerate(document.events, 1):
        polarity = None if event.negated is None else "NEG" if event.negated else "POS"
        labels = {"polarity": polarity, "status": event.status, "pos": parse_pos(event.extra.get("pos"))}
        attributes = {"m_id": str(number), "class": event.event_class or ""} | {k: v for k, v in labels.items() if v}
        markable = etree.SubElement(markables, "EVENT", attributes)
        for index in tokens.of(event):
            etree.SubElement(markable, "token_anchor", t_id=ids[index])
    etree.indent(markables)
    etree.SubElement(root, "Relations")
    return xml_text(root)
