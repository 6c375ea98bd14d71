"""CSV, TSV, xlsx, Parquet and data frames with a row for each event."""

import csv
import errno
import gc
import io
import json
import pickle
import re
from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from hf_evtemp import Document, Event, EvtempError, read, to_frame, write
from hf_evtemp.cli.main import main
from hf_evtemp.formats import xlsx_writing
from hf_evtemp.formats.columns import Columns
from hf_evtemp.formats.event_rows import sentences
from hf_evtemp.formats.writing import TABLE_FORMATS, serialise, write_parts

OURS = ["id", "start", "end", "text", "class", "status", "negated", "score", "status_score", "sentence"]


def tagged(text="Drivers strike.", identifier="007", **extra):
    found = re.finditer("strike|ended", text)
    return Document(
        identifier, text, [Event(*m.span(), m[0], "STATE", "FUTURE", False, 0.5) for m in found], extra=extra
    )


def rows_in(path):
    if path.suffix == ".xlsx":
        sheet = openpyxl.load_workbook(path).active
        assert all(cell.data_type != "f" and not cell.hyperlink for row in sheet for cell in row)
        return [[unescape(value) if isinstance(value, str) else value for value in row] for row in sheet.values]
    if path.suffix == ".parquet":
        table = pq.read_table(path)
        return [table.column_names, *(list(row.values()) for row in table.to_pylist())]
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t" if path.suffix == ".tsv" else ","))


def written(tmp_path, format, documents, **options):
    write(documents, path := tmp_path / f"out.{format}", **options)
    return rows_in(path)


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_a_row_for_each_event_with_its_sentence_and_every_column(tmp_path, format):
    first = tagged("Drivers will\r\nstrike in the città. It rained. “Talks ended,” he said.", Status="draft")
    documents = [
        first,
        tagged("Nothing here.", "008", note="n"),
        tagged(identifier="009", original_Status="x", ref="01"),
    ]
    header, *rows = written(tmp_path, format, documents)
    assert header == [*OURS, "original_original_Status", "note", "original_Status", "ref"]
    assert [[row[0], int(row[1]), row[3], row[5], *(cell or "" for cell in row[9:])] for row in rows] == [
        ["007", 14, "strike", "FUTURE", "Drivers will strike in the città.", "draft", "", "", ""],
        ["007", 53, "ended", "FUTURE", "“Talks ended,” he said.", "draft", "", "", ""],
        ["009", 8, "strike", "FUTURE", "Drivers strike.", "", "", "x", "01"],
    ]


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_a_table_without_events_has_its_header(tmp_path, format):
    assert written(tmp_path, format, []) == [OURS]
    assert written(tmp_path, format, [tagged("Calm.", url="u")]) == [[*OURS, "url"]]


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =cmd|' /C calc'!A0", "- Buses stop"]
HARMLESS = [
    "-5",
    "+3.5",
    "-1,5%",
    "-1e-3",
    "-",
    "a=b",
    "{=A1}",
    "https://example.org",
    "<r><t>x</t></r>",
    "_x0041_\x0b",
]


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_no_cell_is_a_formula_and_ordinary_values_stay(tmp_path, format):
    guard = "'" if format in ("csv", "tsv") else ""
    header, *rows = written(tmp_path, format, [tagged(**{"=name": value}) for value in FORMULAS + HARMLESS])
    assert [header[-1], *(row[-1] for row in rows)] == [guard + value for value in ["=name", *FORMULAS]] + HARMLESS


@given(st.lists(st.text('a,;\t"\r\n é', max_size=6), max_size=4), st.sampled_from(["csv", "tsv"]))
def test_any_value_is_read_back_from_csv(tmp_path_factory, values, format):
    rows = written(tmp_path_factory.mktemp("t"), format, [tagged(identifier=value, note=value) for value in values])
    assert [(row[0], row[-1]) for row in rows[1:]] == [(value, value) for value in values]


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_an_events_own_fields_get_columns(tmp_path, format):
    document = tagged("Talks ended. Buses strike.", event_id="mine")
    document.events[1].extra["id"] = "e2"
    columns = [[row[-2] or "", row[-1]] for row in written(tmp_path, format, [document])]
    assert columns == [["event_id", "original_event_id"], ["", "mine"], ["e2", "mine"]]


def test_a_csv_file_tells_excel_its_encoding_and_a_pipe_does_not(tmp_path, capsys):
    write([tagged()], tmp_path / "a.csv")
    write([tagged()], None, format="csv")
    assert (tmp_path / "a.csv").read_bytes().decode() == "\ufeff" + capsys.readouterr().out


def test_parquet_keeps_types_also_through_a_worker(tmp_path):
    columns = {
        "id": pa.array([7], pa.int32()),
        "seen": pa.array([1_700_000_000_123_456_789], pa.timestamp("ns", "Europe/Rome")),
        "price": pa.array([Decimal("1.50")], pa.decimal128(6, 2)),
        "tags": pa.array([[{"name": "bus", "weight": 2}]]),
        "raw": pa.array([b"\xff"]),
        "desk": pa.array(["city"]).dictionary_encode(),
        "long": pa.array(["x"], pa.large_string()),
        "pairs": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
        "never": pa.array([None], pa.date32()),
    }
    pq.write_table(pa.table({"text": ["Drivers strike."], **columns}), tmp_path / "a.parquet")
    (document,) = read(tmp_path / "a.parquet")
    document.events = tagged().events
    write_parts([pickle.loads(pickle.dumps(serialise([document], "parquet")))], tmp_path / "b.parquet", "parquet")
    before, after = (pq.read_table(tmp_path / name, columns=list(columns)) for name in ("a.parquet", "b.parquet"))
    assert after.equals(before)
    record = json.loads(json.dumps(document.to_dict()))
    assert (record["seen"], record["price"]) == ("2023-11-14T23:13:20.123456789+01:00", "1.50")


def test_shards_share_one_schema_and_mixed_types_lose_no_digit(tmp_path):
    documents = [tagged(identifier=1, n=1, big=2**60 + 1), tagged(identifier="b", n=2.5, big=0.5, late={"a": [1]})]
    columns = Columns.of(documents)
    for number, document in enumerate(documents):
        write([document], tmp_path / f"{number}.parquet", columns=columns)
    assert pq.read_schema(tmp_path / "0.parquet") == pq.read_schema(tmp_path / "1.parquet")
    assert pq.read_table(tmp_path, columns=["id", "n", "big", "late"]).to_pydict() == {
        "id": ["1", "b"],
        "n": [1.0, 2.5],
        "big": [str(2**60 + 1), "0.5"],
        "late": [None, '{"a": [1]}'],
    }


def test_a_workbook_holds_as_text_what_excel_would_round(tmp_path):
    values = [-5, 10**18 + 1, Decimal("0.12345678901234567890"), date(2026, 3, 2), date(1848, 3, 18), float("inf")]
    values += [datetime(2026, 3, 2, 9, tzinfo=UTC), "cut \ud83d"]
    assert [row[-1] for row in written(tmp_path, "xlsx", [tagged(value=value) for value in values])[1:]] == [
        *(-5, "1000000000000000001", "0.12345678901234567890", datetime(2026, 3, 2), "1848-03-18", "inf"),
        *("2026-03-02T09:00:00+00:00", "cut \\ud83d"),
    ]


def test_more_than_a_sheet_holds_is_refused_and_the_old_file_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_writing, "MAX_ROWS", 3)
    old = written(tmp_path, "xlsx", [tagged(note="x" * 32_767), tagged()])
    assert len(old[1][-1]) == 32_767
    for documents, message in (
        ([tagged()] * 3, "holds 2 events"),
        ([tagged(note="🔥" * 16_384)], "its 'note' is longer"),
    ):
        with pytest.raises(EvtempError, match=message):
            write(documents, tmp_path / "out.xlsx")
    assert [rows_in(path) for path in tmp_path.iterdir()] == [old]


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_full_disk_under_a_workbook_is_one_error():
    class Full(io.BytesIO):
        def write(self, content):
            raise OSError(errno.ENOSPC, "No space left")

    with Full() as stream, pytest.raises(OSError, match="No space left"):
        xlsx_writing.write([], Columns(), stream, Counter())
    gc.collect()


def test_an_endless_sentence_is_cut_around_each_event():
    found = sentences(tagged("and they strike " * 2000))
    assert len(found) == 2000 and max(map(len, found)) < 1300
    assert re.fullmatch(r"…( (and|they|strike))+ …", found[1000])


def test_a_table_of_events_is_not_mistaken_for_articles(tmp_path):
    write([tagged()], tmp_path / "a.csv.gz")
    with pytest.raises(EvtempError, match="is a table of events"):
        list(read(tmp_path / "a.csv.gz"))
    assert next(read(tmp_path / "a.csv.gz", text_column="sentence")).text == "Drivers strike."


def test_convert_does_not_turn_articles_into_an_empty_table(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("text\nDrivers strike.\n")
    assert main(["convert", str(tmp_path / "a.csv"), "-o", str(tmp_path / "a.xlsx")]) == 1
    assert "a row for each event" in capsys.readouterr().err and not (tmp_path / "a.xlsx").exists()


def test_data_frames():
    assert tagged(seen=pd.NaT).to_frame()["seen"].isna().all()
    frame = to_frame([tagged(ref=2**60 + 1), tagged("Talks ended.", "008")])
    assert list(frame.columns) == [*OURS, "ref"]
    assert frame[["id", "text", "ref"]].to_numpy().tolist() == [["007", "strike", 2**60 + 1], ["008", "ended", None]]
    assert list(tagged("Calm.").to_frame().columns) == OURS


def test_a_notebook_and_a_report_show_the_text_as_text(tmp_path):
    document = tagged("<script>x</script> Drivers strike.", day="2026-03-02")
    write([document], tmp_path / "a.html", date_column="day")
    for html in (document._repr_html_(), (tmp_path / "a.html").read_text(encoding="utf-8")):
        assert "<script>x" not in html and "strike" in html
