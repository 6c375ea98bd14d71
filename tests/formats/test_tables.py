"""Tables as people save them give the documents of a clean file."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sys
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_evtemp import EvtempError, read

HEADER = ["id", "text", "ref"]
ROWS = [
    ["007", 'Drivers will strike, "soon".\r\n\r\nTalks ended; in Forlì.', "12345678901234567890"],
    ["008", "", "-5"],
    ["009", " Dockers marched\tto the café.", ""],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)


def table(rows, **dialect):
    csv.writer(stream := io.StringIO(), **dialect).writerows(rows)
    return stream.getvalue()


CLEAN = table([HEADER, *ROWS])


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def cells(path, **options):
    return [[d.id, d.text, *d.extra.values()] for d in read(path, **options)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SAVED_AS = {
    "clean": CLEAN,
    "semicolons and a BOM": "\ufeff" + table([HEADER, *ROWS], delimiter=";"),
    "tabs": table([HEADER, *ROWS], delimiter="\t", lineterminator="\n"),
    "bars, all quoted": table([HEADER, *ROWS], delimiter="|", quoting=csv.QUOTE_ALL),
    "hint for Excel": "sep=;\n" + table([HEADER, *ROWS], delimiter=";"),
    "letter case": table([["ID", " Text ", "ref"], *ROWS]),
    "another name": table([["Id", "Full Text", "ref"], *ROWS]),
    "empty rows": table([[], HEADER, [], ROWS[0], ["", "", ""], *ROWS[1:], [" "]]),
    "title": table([["Articles", "", ""], [], HEADER, *ROWS]),
    "title like a column": table([["Article"], HEADER, *ROWS]),
    "title with commas": "Strikes in Rome, Milan, Turin, Bari\n" + table([HEADER, *ROWS], delimiter=";"),
    "notes": table([["Source", "wire"], ["Exported", "2026-01-05"], HEADER, *ROWS]),
    "empty columns": table([["", *row, ""] for row in (HEADER, *ROWS)]),
    "spaces after commas": "id, text, ref\n" + table(ROWS, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "short last row": CLEAN.rstrip("\r\n,"),
    "two files joined": table([HEADER, ROWS[0]]) + "\ufeff" + table([HEADER, *ROWS[1:]]),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_ways_to_save_a_table(tmp_path, way):
    assert cells(saved(tmp_path, "a.CSV", SAVED_AS[way])) == ROWS


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SAVED_AS["semicolons and a BOM"],
        SAVED_AS["tabs"],
        SAVED_AS["title"],
        JSONL,
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"status": "ok", "articles": RECORDS}),
        json.dumps({"articles": RECORDS}, indent=2),
        json.dumps({name: {str(n): record[name] for n, record in enumerate(RECORDS)} for name in HEADER}),
    ],
    ids=lambda content: content[:12],
)
def test_standard_input_is_recognised(tmp_path, monkeypatch, content):
    with saved(tmp_path, "piped", content).open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert cells("-") == ROWS
    if content[0] in "[{":
        assert cells(saved(tmp_path, "a.json", content)) == cells(saved(tmp_path, "a.jsonl", content)) == ROWS


@pytest.mark.parametrize(
    "prose",
    [
        "Police read the note, text, and more.\nThey left, went home, and slept.\n",
        "Rome, Monday\nDrivers, he said\nwill strike, soon\n",
        "[Wire] Drivers will strike.\n",
        "Article\n\nDrivers will strike.\n",
        "<b>Drivers</b> will strike.\n",
        "",
    ],
)
def test_prose_without_a_suffix_stays_one_text(tmp_path, prose):
    assert cells(saved(tmp_path, "a", prose)) == [["a", prose]]


def test_an_unnamed_table_in_doubt_is_refused_until_an_option_settles_it(tmp_path):
    path = saved(tmp_path, "a", "place,lead\nRome,Drivers strike\n")
    with pytest.raises(EvtempError, match=r"'place', 'lead'.*--text-column.*--input-format text"):
        cells(path)
    assert cells(path, text_column="lead") == [["a-1", "Drivers strike", "Rome"]]
    assert cells(path, input_format="text") == [["a", path.read_text()]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title;lead\na;b\n", r"a\.csv:1: no 'text' column among 'title', 'lead'; name it with --text-column"),
        ("key,kind,lead\nx,article,Buses stop\ny,text,Port shuts\n", "no 'text' column among 'key', 'kind', 'lead'"),
        ("key,kind,lead\r\r\nx,article,Buses stop\r\r\n", "no 'text' column among 'key', 'kind', 'lead'"),
        ('key,lead\nx,"Buses stop\nStory\nby;text;desk\nmore"\n', "no 'text' column among 'key', 'lead'"),
        ("body,content\na,b\n", "both 'body' and 'content'.*--text-column"),
        ("Id,ID,text\n1,2,a\n", "both 'Id' and 'ID'.*--id-column"),
        ("text,text\na,b\n", "two columns are named 'text'"),
        ("id,text\n1,a\n2,Drivers, he said\n", r"a\.csv:3: has 3 cell\(s\) and the header 2"),
        ('id,text\n1,"open\n2,b\n', r"a\.csv:2: a cell's quotes do not pair up"),
        ('id,text\n1,"a\ncittà"\n'.encode("cp1252"), r"a\.csv:3: not utf-8 text.*--encoding"),
        (gzip.compress(CLEAN.encode()), "is compressed: unpack it"),
        (CLEAN.encode("utf-16"), r"a\.csv:1: .*--encoding"),
    ],
)
def test_doubt_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(EvtempError, match=message):
        cells(saved(tmp_path, "a.csv", content))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(tmp_path, encoding):
    assert cells(saved(tmp_path, "a.csv", CLEAN.encode(encoding)), encoding=encoding) == ROWS


def test_columns_pass_through_whatever_they_are_called(tmp_path):
    (document,) = read(saved(tmp_path, "a.csv", ",Article ID,body,events,note,note,Lang\n0,007,Talks end,3,a,b,en\n"))
    assert (document.id, document.text, document.lang, document.events) == ("007", "Talks end", "en", [])
    assert document.extra == {"column_1": "0", "Article ID": "007", "original_events": "3", "note": "a", "note_6": "b"}


def test_unquoted_tables_and_a_very_long_cell(tmp_path):
    lines = ['"We strike," he said', '"It goes on', "Buses, trams; all stop", "word " * 100_000]
    assert [d.text for d in read(saved(tmp_path, "a.csv", "\n".join(["text", *lines])))] == lines
    content = "id\ttext\n" + "".join(f"{n}\t{line}\n" for n, line in enumerate(lines))
    assert [d.text for d in read(saved(tmp_path, "a.tsv", content))] == lines


@given(
    st.lists(st.lists(st.text('ab ,;\t|"\r\né', max_size=8), min_size=2, max_size=2), max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_cells_are_read_as_written(tmp_path_factory, rows, separator):
    rows = [[f"r{number}", *row] for number, row in enumerate(rows)]
    assert cells(saved(tmp_path_factory.mktemp("t"), "a.csv", table([HEADER, *rows], delimiter=separator))) == rows


def test_a_workbook_keeps_what_its_cells_show(tmp_path, caplog):
    rows = [["Strikes"], [], [None, "ID", "Text", "when"], [None, 7, "Talks_x000D_\nend", date(2026, 3, 2)], []]
    rows += [[None, "008", 2026, datetime(2026, 3, 2, 9, 30)], [None, 9, "=SUM of all fears", None]]
    path = workbook(tmp_path / "a.xlsx", notes=[["Exported on Monday"]], data=rows)
    book = openpyxl.load_workbook(path)
    book["data"]["B4"].number_format = "000"
    book.save(path)
    assert cells(path) == [
        ["007", "Talks\r\nend", date(2026, 3, 2)],
        ["008", "2026", datetime(2026, 3, 2, 9, 30)],
        [9, "=SUM of all fears", None],
    ]
    assert "passed over sheet(s) 'notes'" in caplog.text
    assert json.loads(json.dumps(next(read(path)).to_dict()))["when"] == "2026-03-02"


def test_every_sheet_with_a_text_column_is_read(tmp_path):
    path = workbook(tmp_path / "a.xlsx", May=[["text"], ["one"]], June=[["text"], ["two"]])
    assert cells(path) == [["a-May-1", "one"], ["a-June-1", "two"]]
    with pytest.raises(EvtempError, match="no 'text' column among 'title', 'lead'; name it with --text-column"):
        cells(workbook(tmp_path / "b.xlsx", only=[["Report"], ["title", "lead"], ["a", "b"]]))


def test_parquet_partitions_and_a_column_named_like_ours(tmp_path):
    rows = [{"text": "Talks end", "events": ["vote"], "year": "2026"}]
    pq.write_to_dataset(pa.Table.from_pylist(rows), tmp_path, partition_cols=["year"])
    assert [d.extra for d in read(tmp_path)] == [{"original_events": ["vote"], "year": "2026"}]


def test_parquet_may_hold_labelled_events(tmp_path):
    rows = [{"text": "Talks end", "events": [{"start": 6, "end": 9, "status": "PAST"}]}]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    assert [(e.text, e.status) for e in next(read(tmp_path / "a.parquet")).events] == [("end", "PAST")]


def test_a_dataset_saved_to_disk(tmp_path):
    from datasets import ClassLabel, Dataset, DatasetDict

    rows = Dataset.from_dict({"text": ["Talks end", "Calm"], "desk": [1, 0]})
    DatasetDict(train=rows.cast_column("desk", ClassLabel(names=["city", "work"]))).save_to_disk(tmp_path)
    saved(tmp_path, "train/cache-1.arrow", next(tmp_path.glob("train/data-*")).read_bytes())
    assert [row[1:] for row in cells(tmp_path)] == [["Talks end", "work"], ["Calm", "city"]]


CODECS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


@pytest.mark.parametrize("suffix", CODECS)
def test_compressed_files_whole_and_cut_short(tmp_path, suffix):
    pq.write_table(pa.Table.from_pylist(RECORDS), parquet := io.BytesIO())
    for name, content in (("a.csv", CLEAN.encode()), ("a.jsonl", JSONL.encode()), ("a.parquet", parquet.getvalue())):
        packed = CODECS[suffix](content)
        assert cells(saved(tmp_path, f"{name}.{suffix}", packed)) == ROWS
        with pytest.raises(EvtempError, match="cut short, damaged"):
            cells(saved(tmp_path, f"{name}.{suffix}", packed[:-12]))
    assert cells(saved(tmp_path, f"b.parquet.{suffix}", parquet.getvalue())) == ROWS  # compressed inside


def test_folders_and_globs(tmp_path):
    for name in ("b/x.csv", "a/x.csv", "a/~$x.xlsx", "a/_SUCCESS"):
        saved(tmp_path, name, "text\nTalks end\n")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert [d.id for d in read(tmp_path)] == [d.id for d in read(tmp_path / "*" / "*.csv")] == ["a/x-1", "b/x-1"]
    with pytest.raises(EvtempError, match="matches no file"):
        read(tmp_path / "*.jsonl")


def test_an_index_beside_documents_is_passed_over_but_not_one_among_tables(tmp_path, caplog):
    saved(tmp_path, "index.csv", "file,year\na,2026\n")
    saved(tmp_path, "a.csv", CLEAN)
    with pytest.raises(EvtempError, match="--text-column"):
        cells(tmp_path)
    (tmp_path / "a.csv").rename(tmp_path / "a.txt")
    assert [d.id for d in read(tmp_path)] == ["a"]
    assert "skipped" in caplog.text


def test_bad_records_are_set_aside_and_the_rest_is_read(tmp_path):
    saved(tmp_path, "a.csv", b'id,text\n1,ok\n2,"open\n3,"two\nlines"\n4,x,y\n5,citt\xe0\n6,ok\n')
    saved(tmp_path, "b.jsonl", b'{"id": "7", "text": "ok"}\n{"text": 5}\n{"text": "\xe0"}\n{\n{"id": "8", "text": ""}')
    saved(tmp_path, "c.json", '[{"id": "9", "text": "ok"},\n 5,\n {"id": "10", "text": "ok"},\n {"text": }]')
    saved(tmp_path, "d.parquet", "not Parquet")
    saved(tmp_path, "e.txt", "ok")
    bad = []
    assert [d.id for d in read(tmp_path, on_bad=bad.append)] == ["1", "3", "6", "7", "8", "9", "10", "e"]
    places = "a.csv:3 a.csv:6 a.csv:7 b.jsonl:2 b.jsonl:3 b.jsonl:4 c.json:2 c.json:4 d.parquet:None"
    assert " ".join(f"{error.path.name}:{error.line}" for error in bad) == places
    assert bad[-2].reason.endswith("the rest of the file is not read")


def test_a_long_json_list_on_one_line_or_many(tmp_path):
    records = [{"id": number, "text": "é \\ " * (number % 900), "flag": True} for number in range(1000)]
    for indent in (None, 1):
        assert cells(saved(tmp_path, "a.json", json.dumps(records, indent=indent))) == [[*r.values()] for r in records]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_sheet_that_excel_saved_as_text(tmp_path, encoding):
    path = saved(tmp_path, "a.txt", table([HEADER, *ROWS], delimiter="\t").encode(encoding))
    assert [(d.id, d.text, d.extra["ref"]) for d in read(path, encoding=encoding)] == list(map(tuple, ROWS))
    assert [d.id for d in read(path, encoding=encoding, input_format="text")] == ["a"]


@pytest.mark.parametrize("text", ["\tDrivers will strike.\n\tTalks ended.\n", "Article\t1\nDrivers\tstrike\n"])
def test_a_text_with_tabs_stays_one_text(tmp_path, text):
    assert [document.text for document in read(saved(tmp_path, "a.txt", text))] == [text]
