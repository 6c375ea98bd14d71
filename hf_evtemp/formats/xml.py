"""Parsing and printing, for the XML formats."""

import re
from pathlib import Path

from lxml import etree

from ..document import Document
from ..errors import EvtempError, InputError
from .limits import MAX_DOCUMENT, TOO_DEEP

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xml(content: bytes, path: Path, encoding: str | None) -> etree._Element:
    """`encoding` overrides the file's own declaration. Entities that point outside the file are refused."""
    try:
        parser = etree.XMLParser(encoding=encoding, resolve_entities="internal", remove_comments=True, remove_pis=True)
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(path, error.lineno, _reason(" ".join(error.msg.split()))) from None


def _reason(message: str) -> str:
    """libxml2's own limits are ours, and its advice on them is for programmers."""
    if "Excessive depth" in message:
        return f"XML {TOO_DEEP}"
    if "amplification" in message or "entity reference loop" in message:
        return "its XML entities expand to many times the file's size"
    if "XML_PARSE_HUGE" in message or "huge text node" in message:
        return f"has a text or value longer than the limit of {MAX_DOCUMENT:,} bytes; split it"
    if "encoding" in message.lower():
        return f"not in the encoding that it declares, or else UTF-8; name it, as in --encoding cp1252 ({message})"
    return f"not well-formed XML: {message}"


def xml_text(root: etree._Element) -> str:
    """The file, with each child of the root on a line of its own."""
    root.text = "\n"
    for child in root:
        child.tail = "\n"
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{etree.tostring(root, encoding="unicode")}\n'


def check_xml_characters(document: Document, *values: object) -> None:
    if found := _NOT_IN_XML.search("".join(map(str, (document.id, document.lang, *values)))):
        raise EvtempError(f"{document.place}: XML cannot hold the character U+{ord(found[0]):04X}; use JSONL")
