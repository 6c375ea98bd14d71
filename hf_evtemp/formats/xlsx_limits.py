"""What a sheet can hold, and a pass over a workbook that refuses one too large to load."""

import zipfile
from pathlib import Path
from typing import BinaryIO
from xml.parsers import expat

from ..errors import InputError
from .limits import MAX_DEPTH, MAX_PACKING, MAX_RECORD, MAX_UNPACKED, RECORD_TOO_LONG, TOO_DEEP, UNPACKS_TOO_LARGE

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 1_048_576, 16_384, 32_767  # Excel's own

_ELEMENT = 50  # what an element counts for: in memory it is far larger than its tags
_BLOCK = 1 << 16


class Scan:
    """openpyxl holds one row or shared string of a part at a time, and the whole of any other part."""

    def __init__(self, path: Path) -> None:
        self.path, self.has_formulas = path, False
        self.depth = self.held = 0

    def part(self, stream: zipfile.ZipExtFile) -> None:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler = self._doctype
        self.depth = self.held = 0
        while block := stream.read(_BLOCK):
            self.held += len(block)
            if self.held > MAX_RECORD:
                raise InputError(self.path, None, f"a row or a part of it {RECORD_TOO_LONG}")
            parser.Parse(block)

    def _start(self, name: str, attributes: object) -> None:
        self.depth += 1
        self.held += _ELEMENT
        if self.depth > MAX_DEPTH:
            raise InputError(self.path, None, f"its XML is {TOO_DEEP}")

    def _end(self, name: str) -> None:
        self.depth -= 1
        if name.endswith((" row", " si")):
            self.held = 0
        elif name.endswith("main f"):
            self.has_formulas = True

    def _doctype(self, *declaration: object) -> None:
        raise InputError(self.path, None, "its XML declares a document type, which no workbook does")


def scan(stream: BinaryIO, path: Path) -> Scan:
    found = Scan(path)
    with zipfile.ZipFile(stream) as archive:
        parts = [part for part in archive.infolist() if part.filename.lower().endswith((".xml", ".rels"))]
        size = sum(part.file_size for part in parts)
        if size > MAX_UNPACKED:
            raise InputError(path, None, f"{UNPACKS_TOO_LARGE}; save it as CSV")
        if size > max(MAX_RECORD, MAX_PACKING * sum(part.compress_size for part in parts)):
            raise InputError(path, None, f"unpacks to over {MAX_PACKING} times its size, the limit; save it as CSV")
        for part in parts:
            with archive.open(part) as unpacked:
                found.part(unpacked)  # type: ignore[arg-type]
    return found
