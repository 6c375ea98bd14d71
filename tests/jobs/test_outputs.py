import gzip
import json
import subprocess
from collections import Counter

import pandas as pd
import psutil
import pytest

import hf_evtemp
from hf_evtemp import EvtempError, read, tag_files

TEXT = "Drivers will strike on Friday."


def workers():
    return [child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())]


def test_two_workers_write_what_one_does(articles, expected, joined, start, tmp_path):
    assert start("hf_evtemp", "tag", articles, "--workers", 2, stdout=subprocess.PIPE).communicate() == (
        expected.decode(),
        "",
    )
    assert tag_files(articles, tmp_path / "out", workers=2)["documents"] == 2000
    assert joined(tmp_path / "out") == expected and len(list((tmp_path / "out").iterdir())) > 10
    assert list(read(tmp_path / "out")) == list(read(articles.with_name("expected.jsonl")))
    assert not workers()


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_tables_have_the_columns_of_all_their_shards(articles, expected, tmp_path, format):
    hf_evtemp.write(read(articles.with_name("expected.jsonl")), whole := tmp_path / f"whole.{format}")
    if format == "parquet":
        tag_files(articles, tmp_path / "out", format=format, workers=2)
        frame = pd.read_parquet(tmp_path / "out")
        pd.testing.assert_frame_equal(frame, pd.read_parquet(whole))
        assert (frame["id"].iloc[0], frame["page"].iloc[-1]) == ("0000", 1999)
    else:
        tag_files(articles, tmp_path / "out.csv", workers=2)
        assert (tmp_path / "out.csv").read_bytes() == whole.read_bytes()


def test_a_folder_of_tables_from_a_pipe(start, tmp_path):
    records = [{"text": TEXT}, {"text": TEXT, "page": 2}]
    command = start("hf_evtemp", "tag", "-o", tmp_path, "--format", "csv", "--shard-size", 1, stdin=subprocess.PIPE)
    command.communicate("\n".join(map(json.dumps, records)))
    assert [pd.read_csv(path)["page"].fillna(0).tolist() for path in sorted(tmp_path.glob("*.csv"))] == [[0], [2]]


def test_a_small_input_starts_no_process(write_jsonl, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_evtemp.tagging.runners.process_pool", None)
    assert tag_files(write_jsonl([{"text": TEXT}] * 9), tmp_path / "out", workers=4, shard_size=1)["events"] == 9


def test_a_long_stream_in_python_goes_on_in_processes(monkeypatch):
    monkeypatch.setattr("hf_evtemp.tagging.inputs.CHUNK_CHARACTERS", 1000)
    records = [{"text": f"{n} {TEXT} Talks failed.", "own": lambda: None} for n in range(200)]
    counts, tagged, most = Counter(), [], 0
    with pytest.raises(EvtempError, match="its lang is 'de'"):
        for document in hf_evtemp.load(workers=2).pipe(
            [*records, {"text": "", "lang": "de"}], status="future", counts=counts
        ):
            tagged.append(document)
            most = max(most, len(workers()) if len(tagged) == 100 else 0)
    alone = Counter()
    assert tagged == list(hf_evtemp.load(workers=1).pipe(records, status="future", counts=alone))
    assert (most, workers(), counts) == (2, [], alone)


def test_globs_of_compressed_files(evtemp, tmp_path):
    for name in "ba":
        (tmp_path / f"{name}.csv.gz").write_bytes(gzip.compress(f"id,text\n{name},{TEXT}\n".encode()))
    assert evtemp("tag", tmp_path / "*.gz", "-o", tmp_path / "out")[0] == 0
    assert [(d.id, d.events[0].text) for d in read(tmp_path / "out")] == [("a", "strike"), ("b", "strike")]


@pytest.mark.parametrize(
    ("output", "format", "written"),
    [
        ("out", None, "out/part-000000.jsonl"),
        ("out.v2/", "jsonl", "out.v2/part-000000.jsonl"),
        ("out", "xlsx", "out/part-000000.xlsx"),
        ("out", "jsonl", "out"),
        ("out", "timeml", "out/a.tml"),
        ("out/", "cat", "out/a.xml"),
    ],
)
def test_which_names_are_folders(write_jsonl, tmp_path, output, format, written):
    tag_files(write_jsonl([{"id": "a", "text": TEXT}]), f"{tmp_path}/{output}", format=format)
    assert (tmp_path / written).is_file()


def test_an_empty_input_gives_a_folder_that_reads_back(write_jsonl, tmp_path):
    tag_files(write_jsonl([]), tmp_path / "out", format="parquet")
    assert "status" in pd.read_parquet(tmp_path / "out").columns


@pytest.mark.parametrize(
    ("path", "output", "message"),
    [
        ("in", "in/out", "would become part of the input"),
        ("**/*.jsonl", "deep/er/out", "would become part of the input"),
        ("*/*.jsonl", "out", "would become part of the input"),
        ("i*", "iout", "would become part of the input"),
        ("in/a.jsonl", "in", "holds one"),
        ("in/a.jsonl", "other", "holds other files"),
        ("in/a.jsonl", "other/link.jsonl", "is also an input"),
    ],
)
def test_an_output_never_touches_an_input(evtemp, write_jsonl, tmp_path, monkeypatch, path, output, message):
    monkeypatch.chdir(tmp_path)
    for name in ("in", "other"):
        (tmp_path / name).mkdir()
    (tmp_path / "other/link.jsonl").symlink_to(write_jsonl([{"text": TEXT}], "in/a.jsonl"))
    before = sorted(tmp_path.rglob("*"))
    code, _, error = evtemp("tag", path, "-o", output)
    assert code == 1 and message in error and sorted(tmp_path.rglob("*")) == before


def test_nor_does_a_redirection(start, write_jsonl):
    before = (path := write_jsonl([{"text": TEXT}])).read_bytes()
    with path.open() as source, path.open("a") as sink:
        commands = [start("hf_evtemp", "tag", "-o", path, stdin=source), start("hf_evtemp", "tag", path, stdout=sink)]
    assert all("is also an input" in command.communicate()[1] for command in commands)
    assert path.read_bytes() == before
