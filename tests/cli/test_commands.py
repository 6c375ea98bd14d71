import json
import subprocess
import sys
from pathlib import Path

import pytest

from hf_evtemp import read

TEXT = "Drivers will strike on Friday."
STRIKE = {"start": 13, "end": 19, "class": "OCCURRENCE", "status": "FUTURE", "negated": False}
GOLD = [{"id": "a", "text": TEXT, "events": [STRIKE | {"pos": "VERB"}]}]


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_tag_prints_a_record_for_each_input_in_order(evtemp, write_jsonl):
    path = write_jsonl([{"id": 7, "text": TEXT, "url": "u"}, {"text": None}, {"text": ""}])
    code, output, error = evtemp("tag", path)
    first, *rest = records(output)
    assert (code, error, first["id"], first["url"]) == (0, "", 7, "u")
    assert [{name: event[name] for name in STRIKE} for event in first["events"]] == [STRIKE]
    assert [(record["id"], record["events"]) for record in rest] == [("input-2", []), ("input-3", [])]


@pytest.mark.parametrize("content", [TEXT, json.dumps({"text": TEXT})])
def test_standard_input_is_text_or_jsonl(content):
    done = subprocess.run(
        [sys.executable, "-m", "hf_evtemp", "tag", "-"], input=content, text=True, capture_output=True
    )
    assert [(r["text"], r["events"][0]["text"]) for r in records(done.stdout)] == [(TEXT, "strike")]


def test_the_table_shows_text_as_text(evtemp):
    _, output, _ = evtemp("tag", "--text", f"[red]\x1b[2J :fire: {TEXT}", "--format", "table")
    (row,) = [line for line in output.splitlines() if "[strike]" in line]
    assert row.startswith("FUTURE   OCCURRENCE") and "[red] [2J :fire: Drivers" in row


def test_given_spans(evtemp, write_jsonl):
    path = write_jsonl([{"text": f"{TEXT} Talks failed.", "events": [{"start": 8, "end": 19, "status": "PAST"}]}])
    (record,) = records(evtemp("tag", path, "--given-spans")[1])
    assert [(event["text"], event["status"]) for event in record["events"]] == [("will strike", "FUTURE")]


@pytest.mark.parametrize("name", ["out.jsonl", "out.tml", "out.xml", "out.conll"])
def test_every_output_format_reads_back(evtemp, tmp_path, name):
    assert evtemp("tag", "--text", TEXT, "-o", tmp_path / name)[:2] == (0, "")
    (record,) = records(evtemp("convert", tmp_path / name)[1])
    assert [{key: event[key] for key in STRIKE} for event in record["events"]] == [STRIKE]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tag absent.txt", "absent.txt: no such file"),
        ("tag binary.txt", "binary.txt:1: not utf-8 text"),
        ("tag sheet.xlsx", "sheet.xlsx: is damaged"),
        ("tag news.txt --encoding klingon", "unknown encoding 'klingon'"),
        ("tag news.txt --encoding hex", "unknown encoding 'hex'"),
        ("tag news.txt --model fastest", "unknown model 'fastest': give a shipped name"),
        ("tag news.txt --model nobody/nothing", "unknown model 'nobody/nothing'"),
        ("tag news.txt --model .", "not a model folder"),
        ("tag news.txt --device abacus", "cannot use device 'abacus'"),
        ("tag news.txt --workers 0", "workers must be at least 1"),
        ("tag news.txt --parser spacy", "uses no parser"),
        ("tag news.txt -o news.txt --format jsonl", "is also an input"),
        ("tag news.txt -o out.pdf", "end the name in .jsonl"),
        ("tag news.txt -o news.txt/out.jsonl", "news.txt"),
        ("tag news.txt --format pdf", "invalid choice"),
        ("tag news.txt --given-spans -o kept.jsonl", "news.txt: it has no 'events'"),
        ("convert spans.jsonl -o kept.jsonl", "spans.jsonl:2: span 13-19 is outside its text"),
        ("tag spans.jsonl --text-column body -o kept.jsonl", "spans.jsonl:1: no 'body'"),
        ("tag news.txt --shard-size 0", "the shard size must be at least 1"),
        ("tag news.txt --status FUTURE --model bilstm-crf", "--status needs a model that gives status"),
        ("tag *.txt -o news.txt --format jsonl", "is also an input"),
        ("tag news.txt -o kept.jsonl/", "is a file, not a folder"),
        ("tag news.txt -o out/ --format html", "writes one file"),
        ("evaluate news.txt", "the gold data marks no events"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(evtemp, write_jsonl, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_jsonl([*GOLD, {"text": "short", "events": [STRIKE]}], "spans.jsonl")
    for name, content in {
        "news.txt": TEXT.encode(),
        "binary.txt": b"\xff\xfe",
        "sheet.xlsx": b"",
        "kept.jsonl": b"old",
    }.items():
        Path(name).write_bytes(content)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code, output, error = evtemp(*arguments.split())
    assert code and not output
    assert len(error.splitlines()) == 1 and message in error
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_second_run_does_not_read_its_own_output(evtemp, write_jsonl, tmp_path):
    write_jsonl(GOLD)
    code, _, error = evtemp("tag", tmp_path, "-o", tmp_path / "out.jsonl")
    assert (code, [d.id for d in read(tmp_path / "out.jsonl")]) == (0, ["a"])
    code, _, error = evtemp("tag", tmp_path, "-o", tmp_path / "out.jsonl")
    assert code == 1 and "is also an input" in error


def test_a_model_and_its_saved_predictions_score_the_same(evtemp, write_jsonl, tmp_path):
    gold = write_jsonl(GOLD)
    evtemp("tag", gold, "-o", tmp_path / "tagged.jsonl")
    direct, saved = (
        json.loads(evtemp("evaluate", gold, "--json", *more)[1])
        for more in ([], ["--predictions", tmp_path / "tagged.jsonl"])
    )
    assert direct == saved
    assert (direct["strict"]["f1_class"], direct["status"]["confusion"]["FUTURE"]["FUTURE"]) == (1, 1)


def test_evaluate_compares_two_systems_and_lists_errors(evtemp, write_jsonl):
    gold = write_jsonl(GOLD)
    wrong = write_jsonl([GOLD[0] | {"events": [STRIKE | {"status": "PAST"}]}], "wrong.jsonl")
    arguments = ("evaluate", gold, "--model", "fast", "--predictions", wrong, "--errors")
    lines = [" ".join(line.split()) for line in evtemp(*arguments)[1].splitlines()]
    for line in ("strict 100.0 100.0 100.0 1 100.0", "VERB 100.0 1", "FUTURE 1 0 0", "status 1 0 1"):
        assert line in lines
    assert lines[lines.index("status: gold FUTURE, predicted PAST (1)") + 1] == "Drivers will [strike] on Friday. a"
    report = json.loads(evtemp(*arguments, "--json")[1])
    assert report["mcnemar"]["status"] == {"only_first": 1, "only_second": 0, "p_value": 1}
    assert [len(system["errors"]) for system in report["systems"]] == [0, 1]


def test_gold_files_are_not_replaced_through_their_folder(evtemp, write_jsonl, tmp_path):
    evtemp("convert", write_jsonl(GOLD), "-o", tmp_path / "gold", "--format", "timeml")
    code, _, error = evtemp("tag", tmp_path / "gold" / "a.tml", "-o", tmp_path / "gold", "--format", "timeml")
    assert code == 1 and "holds one" in error


def test_output_to_the_standard_output_device_appends(tmp_path):
    (tmp_path / "all").write_text("earlier\n")
    with (tmp_path / "all").open("a") as stream:
        arguments = ["tag", "--text", TEXT, "-o", "/dev/stdout", "--format", "jsonl"]
        subprocess.run([sys.executable, "-m", "hf_evtemp", *arguments], stdout=stream, check=True)
    earlier, record = (tmp_path / "all").read_text().splitlines()
    assert (earlier, json.loads(record)["text"]) == ("earlier", TEXT)


@pytest.mark.parametrize("name", ["tagged.conll", "tagged.xml", "tagged.jsonl", "input.jsonl"])
def test_predictions_score_in_any_format_and_with_the_gold_columns(evtemp, write_jsonl, tmp_path, name):
    gold = write_jsonl([{"id": "a", "body": f"\n {TEXT}", "events": [STRIKE | {"start": 15, "end": 21}]}])
    evtemp("tag", gold, "--text-column", "body", "-o", tmp_path / name)
    _, output, _ = evtemp("evaluate", gold, "--text-column", "body", "--predictions", tmp_path / name, "--json")
    assert json.loads(output)["strict"]["f1_class"] == 1


def test_convert_names_the_annotation_that_it_leaves_behind(evtemp, tmp_path):
    (tmp_path / "a.tml").write_bytes(
        '<TimeML><TEXT><EVENT tense="PAST">Uscì</EVENT> <TIMEX3>ieri</TIMEX3></TEXT></TimeML>'.encode("latin-1")
    )
    _, output, error = evtemp("convert", tmp_path / "a.tml", "--encoding", "latin-1")
    assert records(output)[0]["text"] == "Uscì ieri"
    assert "tense; time expressions" in error
