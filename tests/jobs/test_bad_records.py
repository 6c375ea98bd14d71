import json

import pytest

from hf_evtemp import read

TEXT = "Drivers will strike on Friday."


def line(identifier, **more):
    return json.dumps({"id": identifier, "text": TEXT, "events": [{"start": 13, "end": 19}]} | more).encode()


@pytest.fixture
def mixed(tmp_path):
    no_word = {"text": "a \u200b b", "events": [{"start": 2, "end": 3}]}
    lines = [b"{broken", line("a"), line("x", text=5), b'{"text": "caf\xe9"}', line("b"), line("x", lang="de")]
    (tmp_path / "in").mkdir()
    (tmp_path / "in/1.jsonl").write_bytes(b"\n".join([*lines, line("x", **no_word), line("c")]))
    (tmp_path / "in/2.parquet").write_bytes(b"not Parquet")
    (tmp_path / "in/3.jsonl").write_bytes(line("d"))
    return tmp_path / "in"


BAD = [
    ("1.jsonl", 1, "not valid JSON"),
    ("1.jsonl", 3, "must be a string"),
    ("1.jsonl", 4, "--encoding"),
    ("1.jsonl", 6, "its lang is 'de'"),
    ("1.jsonl", 7, "holds no word"),
    ("2.parquet", None, "Parquet"),
]


def test_a_folder_sets_them_aside_and_remembers(evtemp, mixed, tmp_path):
    for _ in range(2):
        code, _, error = evtemp("tag", mixed, "--given-spans", "-o", tmp_path / "out", "--shard-size", 4)
        assert code == 1 and error.endswith("set aside 6 bad records, and went on with 4 documents\n")
        assert [document.id for document in read(tmp_path / "out")] == list("abcd")
        logged = [json.loads(line) for line in (tmp_path / "out/_bad-records.log").read_text().splitlines()]
        for record, (name, number, reason) in zip(logged, BAD, strict=True):
            assert (record["file"], record["line"]) == (str(mixed / name), number) and reason in record["reason"]
        assert logged[0]["record"] == "{broken"


def test_a_pipe_names_each_and_goes_on(evtemp, mixed):
    code, output, error = evtemp("tag", mixed, "--given-spans")
    assert (code, [json.loads(line)["id"] for line in output.splitlines()]) == (1, list("abcd"))
    for message, (name, number, reason) in zip(error.splitlines()[:-1], BAD, strict=True):
        assert f"{name}:{number or ' '}" in message and reason in message


def test_a_result_that_lacks_records_never_replaces_an_earlier_one(evtemp, mixed, tmp_path):
    for _ in range(3):
        code, _, error = evtemp("tag", mixed, "--given-spans", "-o", tmp_path / "out.jsonl")
        assert code == 1
    assert sorted(path.name for path in tmp_path.glob("*.jsonl")) == [
        "incomplete-2-out.jsonl",
        "incomplete-out.jsonl",
        "out.jsonl",
    ]
    assert "out.jsonl is kept as it was" in error and "incomplete-2-out.jsonl" in error
    assert evtemp("tag", mixed / "3.jsonl", "-o", tmp_path / "out.jsonl")[0] == 0
    assert [document.id for document in read(tmp_path / "out.jsonl")] == ["d"]


@pytest.mark.parametrize("mistake", [["--text-column", "body"], ["--given-spans"], ["--parser", "spacy"]])
def test_a_mistaken_option_gets_one_line_and_leaves_the_folder_free(evtemp, write_jsonl, tmp_path, mistake):
    command = ("tag", write_jsonl([{"text": TEXT}] * 5), "-o", tmp_path / "out", "--shard-size", 2)
    code, _, error = evtemp(*command, *mistake)
    assert (code, len(error.splitlines())) == (1, 1)
    assert evtemp(*command)[0] == 0 and len(list(read(tmp_path / "out"))) == 5
