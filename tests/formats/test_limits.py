"""Input past a limit is refused in little memory, and damaged input gives a result or our own error."""

import gzip
import json
import random
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hf_evtemp import Document, Event, EvtempError, read, write
from hf_evtemp.formats.limits import MAX_DEPTH, MAX_DOCUMENT
from hf_evtemp.formats.writing import FORMATS, serialise

OPENINGS = {
    "txt": b"",
    "jsonl": b'{"text": "',
    "json": b'[{"text": "',
    "csv": b'id,text\n1,"',
    "tml": b"<TimeML><TEXT>",
    "conll": b"a O\n",
}
READ_EACH = """
import resource, sys, hf_evtemp
resource.setrlimit(resource.RLIMIT_DATA, (800 << 20, 800 << 20))
for path in sys.argv[1:]:
    try:
        list(hf_evtemp.read(path))
    except hf_evtemp.EvtempError as error:
        print(error)
"""


def rewritten_sheet(path, change):
    """A workbook whose sheet's XML is the blocks that `change` gives."""
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            with archive.open(name, "w") as part:
                part.writelines(change(content) if name.endswith("sheet1.xml") else [content])
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")
def test_gigabytes_in_a_small_file_are_refused_under_a_memory_cap(tmp_path):
    filler = gzip.compress(b"a" * 10_000_000) * 400  # gzip members may follow each other
    paths = [tmp_path / f"a.{suffix}.gz" for suffix in OPENINGS]
    for path, opening in zip(paths, OPENINGS.values(), strict=True):
        path.write_bytes(gzip.compress(opening) + filler)
    paths.append(rewritten_sheet(tmp_path / "a.xlsx", lambda xml: [b"<a>", *[b"a" * 1_000_000] * 80]))
    result = subprocess.run([sys.executable, "-c", READ_EACH, *paths], capture_output=True, text=True, check=True)
    lines = result.stdout.splitlines()
    assert [line.startswith(str(path)) and "limit" in line for path, line in zip(paths, lines, strict=True)] == [
        True
    ] * 7


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.parquet"])
def test_a_document_past_the_limit_is_set_aside_and_one_at_it_is_read(tmp_path, name):
    texts, path = ["a" * (MAX_DOCUMENT + 1), "b" * MAX_DOCUMENT], tmp_path / name
    if name == "a.parquet":
        pq.write_table(pa.table({"text": texts}), path)
    else:
        path.write_text("\n".join(["text", *texts] if name == "a.csv" else [json.dumps({"text": t}) for t in texts]))
    bad = []
    assert [document.text == texts[1] for document in read(path, on_bad=bad.append)] == [True]
    assert ["limit of 10,000,000 characters" in error.reason for error in bad] == [True]


def nested(depth):
    return "<a>" * depth + "x" + "</a>" * depth


def test_depth(tmp_path):
    (tmp_path / "a.tml").write_text(f"<TimeML>{nested(MAX_DEPTH - 1)}</TimeML>")
    assert next(read(tmp_path / "a.tml")).text == "x"
    (tmp_path / "b.tml").write_text(f"<TimeML>{nested(MAX_DEPTH + 1)}</TimeML>")
    (tmp_path / "b.jsonl").write_text(f'{{"text": "", "deep": {"[" * 300}{"]" * 300}}}')
    rewritten_sheet(tmp_path / "b.xlsx", lambda xml: [nested(300).encode()])
    for path in tmp_path.glob("b.*"):
        with pytest.raises(EvtempError, match="nested too deeply: the limit is 256"):
            list(read(path))


def test_entities_neither_multiply_nor_reach_outside(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    (tmp_path / "a.tml").write_text(f'<!DOCTYPE TimeML [<!ENTITY e0 "ha">{entities}]><TimeML>&e9;</TimeML>')
    with pytest.raises(EvtempError, match="entities expand"):
        list(read(tmp_path / "a.tml"))
    (tmp_path / "private.dtd").write_text('<!ENTITY x "secret">')
    (tmp_path / "b.tml").write_text(f'<!DOCTYPE TimeML SYSTEM "{tmp_path / "private.dtd"}"><TimeML>&x;</TimeML>')
    with pytest.raises(EvtempError, match="'x' not defined"):
        list(read(tmp_path / "b.tml"))
    with pytest.raises(EvtempError, match="declares a document type"):
        list(read(rewritten_sheet(tmp_path / "a.xlsx", lambda xml: [b'<!DOCTYPE w [<!ENTITY x "y">]>', xml])))


def test_xml_in_another_encoding_names_the_option(tmp_path):
    (tmp_path / "a.tml").write_bytes("<TimeML><TEXT>città</TEXT></TimeML>".encode("cp1252"))
    with pytest.raises(EvtempError, match="--encoding"):
        list(read(tmp_path / "a.tml"))
    assert next(read(tmp_path / "a.tml", encoding="cp1252")).text == "città"


DOCUMENT = Document("d", "Talks ended. Buses strike.", [Event(6, 11, "ended", "ASPECTUAL", "PAST", False)], "en")
ANSWER = {"answer": {"indices": ["(6,11)"]}}
SAMPLES = {
    "a.csv": 'Title\n\nid;text;lang\n007;"Talks\nended";en\n8;Buses strike;\n',
    "a.json": json.dumps(
        [DOCUMENT.to_dict() | {"token_spans": [[0, 5], [6, 11]], "sentence_spans": [[0, 12]]}], indent=1
    ),
    "torque.json": json.dumps(
        {"d": {"passage": DOCUMENT.text, "events": ANSWER, "question_answer_pairs": {"q": ANSWER}}}
    ),
    "standoff.xml": '<T><TEXT>Talks & strikes ended</TEXT><TAGS><EVENT start="8" end="15" class="STATE"/></TAGS></T>',
    "status.txt": "\nTitle\n\n2026\n\n<CHUNK>\nBuses strike ||| OG OG=3,NO=0 now\n</CHUNK> ||| CU CU=3,NO=0\n",
    "base-segmentation.tab": "d\t0\t0\tTalks\nd\t0\t1\tended\n",
    "event-extents.tab": "d\t0\t1\tevent\te1\t1\n",
    "event-attributes.tab": "d\t0\t1\tevent\te1\t1\tclass\tSTATE\n",
    "tlinks-dct-events.tab": "d\te1\tt0\tbefore\n",
}
JUNK = [*(bytes([byte]) for byte in b'\0\xff\r\n\t ",;<>&[]{}-_09'), b"null", b"[]", b"{}", b"1e999", b"9" * 5000]
JUNK += ["²".encode(), b"\\ud800", b"|||", b"*SI", b'""']


def damaged(content, choices):
    for _ in range(choices.randint(1, 3)):
        start, other = choices.randrange(len(content) + 1), choices.randrange(len(content) + 1)
        new = choices.choice([b"", choices.choice(JUNK), choices.choice(JUNK), content[other : other + 30]])
        content = content[:start] + new + content[start + choices.choice([0, 1, 1, 2, 5, len(new)]) :]
    return content


@pytest.mark.parametrize(
    "name", [*SAMPLES, "a.jsonl", "a.jsonl.gz", "a.tml", "a.xml", "a.conll", "a.parquet", "a.arrow", "a.xlsx"]
)
def test_a_damaged_file_gives_documents_or_our_error(tmp_path, name, rounds=120):
    choices, path, unnamed = random.Random(name), tmp_path / name, tmp_path / "unnamed"
    for sample, content in SAMPLES.items():
        (tmp_path / sample).write_text(content)
    if name == "a.parquet":
        pq.write_table(pa.Table.from_pylist([DOCUMENT.to_dict()]), path)
    elif name == "a.arrow":
        table = pa.Table.from_pylist([DOCUMENT.to_dict()])
        with pa.ipc.new_stream(path, table.schema) as writer:
            writer.write(table)
    elif name == "a.xlsx":
        rewritten_sheet(path, lambda xml: [xml])
    elif name not in SAMPLES:
        write([DOCUMENT], path)
    clean = path.read_bytes()
    for _ in range(rounds // 4 if name == "a.xlsx" else rounds):
        path.write_bytes(damaged(clean, choices))
        if name == "a.xlsx" and choices.random() < 0.8:
            rewritten_sheet(path, lambda xml: [damaged(xml, choices)])
        unnamed.write_bytes(path.read_bytes())
        for source in (tmp_path / "base-segmentation.tab" if path.suffix == ".tab" else path, unnamed):
            try:
                documents = list(read(source))
                for format in FORMATS:
                    serialise(documents, format)
            except EvtempError as error:
                assert str(error).isprintable() and len(str(error)) < 6000
            else:
                assert all(d.text[e.start : e.end] == e.text for d in documents for e in d.events)
