import json

import pytest

from hf_evtemp import Document, Event, EvtempError, read

RECORD = {"id": "a", "text": "Drivers strike.", "events": [{"start": 8, "end": 14, "class": "I_STATE"}]}
EXPECTED = Document("a", "Drivers strike.", [Event(8, 14, "strike", "I_STATE")])
LINE = json.dumps(RECORD)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", f"\ufeff\r\n{LINE}\r\n\r\n"),
        ("A.JSONL", LINE.replace('"text"', '"Text"').replace('"id"', '"ID"').replace("I_STATE", "i-state")),
        ("a.jsonl", LINE.replace("8", "8.0").replace("14", '"14"')),
        ("a.json", LINE),
        ("a.json", json.dumps(RECORD, indent=2)),
        ("a.json", json.dumps([RECORD], indent=2)),
        ("no-suffix", f"\n{LINE}\n"),
    ],
)
def test_the_ways_to_save_a_record(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert list(read(tmp_path / name)) == [EXPECTED]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "ab"', "not valid JSON"),
        ('["ab"]', "expected an object"),
        ('{"lead": "ab"}', "no 'text' field among 'lead'; name it with --text-column"),
        ('{"text": 5}', "'text' must be a string"),
        ('{"text": "ab", "events": "x"}', "'events' must be a list"),
        ('{"text": "ab", "events": [{"start": 1, "end": 3}]}', "span 1-3 is outside its text of 2 characters"),
        ('{"text": "ab", "events": [{"start": -1, "end": 1}]}', "outside its text"),
        ('{"text": "ab", "events": [{"start": 1, "end": 1}]}', "is empty"),
        ('{"text": "ab", "events": [{"start": 0.5, "end": 1}]}', "whole-number"),
        ('{"text": "ab", "events": [{"start": 0, "end": 1, "text": "b"}]}', "holds 'a', not its text 'b'"),
        ('{"text": "ab", "events": [{"start": 0, "end": 1, "status": "SOON"}]}', "unknown status 'SOON'"),
        ('{"text": "ab", "events": [{"start": 0, "end": 1, "negated": "maybe"}]}', "'negated' must be"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_record_is_named_by_file_and_line(tmp_path, line, message):
    (tmp_path / "a.jsonl").write_text(f"{LINE}\n\n{line}\n")
    with pytest.raises(EvtempError, match=r"a\.jsonl:3: ") as error:
        list(read(tmp_path / "a.jsonl"))
    assert message in str(error.value)


def test_other_columns_are_kept(write_jsonl):
    path = write_jsonl([{"key": 7, "id": "old", "body": "Talks end", "text": "summary", "tokens": ["Talks"]}])
    (document,) = read(path, text_column="body", id_column="key")
    assert (document.id, document.text) == (7, "Talks end")
    assert document.extra == {"tokens": ["Talks"], "original_text": "summary", "original_id": "old"}


def test_a_record_without_events_is_unlabelled_not_negative(write_jsonl):
    documents = list(read(write_jsonl([{"text": "a"}, {"text": "a", "events": []}, {"text": None}])))
    assert [(d.id, d.text, d.exhaustive) for d in documents] == [
        ("input-1", "a", False),
        ("input-2", "a", True),
        ("input-3", "", False),
    ]


def test_text_keeps_its_line_endings(tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffone\r\ntwo\rthree\n".encode())
    assert [document.text for document in read(tmp_path / "a.txt")] == ["one\r\ntwo\rthree\n"]


def test_another_encoding_is_refused_at_its_line_until_named(tmp_path):
    text = "plain line\n" * 2000 + "città\n"
    (tmp_path / "a.txt").write_bytes(text.encode("cp1252"))
    with pytest.raises(EvtempError, match=r"a\.txt:2001: not utf-8 text.*--encoding"):
        list(read(tmp_path / "a.txt"))
    assert next(read(tmp_path / "a.txt", encoding="cp1252")).text == text


def test_a_folder_is_read_in_order_and_says_what_it_skips(tmp_path, caplog):
    for name in ("b/x.txt", "a/x.txt", "README.md", "photo.png", ".hidden.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("words")
    assert [document.id for document in read(tmp_path)] == ["a/x", "b/x"]
    assert "skipped 1 file(s)" in caplog.text
