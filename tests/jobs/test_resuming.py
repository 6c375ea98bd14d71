import json
import os
import resource
import shutil
import signal
import subprocess

import psutil
import pytest
from safetensors.numpy import load_file, save_file

from hf_evtemp import EvtempError, model_path, read, tag_files

TEXT = "Drivers will strike on Friday."


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "lock"}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("stop", ["kill -9", "Ctrl-C", "kill", "a worker's death"])
def test_the_same_command_finishes_a_stopped_job(evtemp, articles, expected, joined, start, wait_until, tmp_path, stop):
    # Its input is a pipe that stays open, so the job cannot finish before it is stopped.
    command, out = ("tag", "-", "-o", tmp_path / "out", "--shard-size", 50), tmp_path / "out"
    lines = articles.read_text().splitlines(keepends=True)
    job = start("hf_evtemp", *command, "--workers", 2, stdin=subprocess.PIPE)
    job.stdin.writelines(lines[:1500])
    job.stdin.flush()
    wait_until((out / "part-000003.jsonl").exists)
    children = psutil.Process(job.pid).children()
    workers = [child for child in children if "popen_loky" in " ".join(child.cmdline())]
    assert len(workers) == 2
    with pytest.raises(EvtempError, match="another job is writing to it"):
        tag_files(articles, out)

    if stop == "kill -9":
        job.kill()
    elif stop == "kill":
        job.terminate()
    elif stop == "Ctrl-C":
        os.killpg(job.pid, signal.SIGINT)
    else:
        workers[0].kill()
        wait_until(lambda: has_ended(workers[1]))
    error = job.communicate("".join(lines[1500:]) if stop == "a worker's death" else None)[1]
    assert job.returncode == {"kill -9": -9, "Ctrl-C": 130, "kill": 143, "a worker's death": 1}[stop]
    assert error == "" if stop == "kill -9" else ("Traceback" not in error and "same command" in error)
    wait_until(lambda: all(map(has_ended, children)))
    with pytest.raises(EvtempError, match="has not finished"):
        read(out)

    first = (out / "part-000000.jsonl").stat()
    with articles.open() as source:
        again = start("hf_evtemp", *command, "--workers", 1, stdin=source)
    assert "from an earlier run" in again.communicate()[1] and again.returncode == 0
    assert joined(out) == expected and (out / "part-000000.jsonl").stat().st_mtime_ns == first.st_mtime_ns
    assert [path.name for path in out.glob(".*")] == [".evtemp"]


@pytest.mark.parametrize("output", ["out", "out.jsonl"])
def test_a_full_disk_loses_nothing(evtemp, write_jsonl, start, tmp_path, output):
    path = write_jsonl([{"id": n, "text": TEXT * (200 if n == 5 else 1)} for n in range(9)])
    (tmp_path / "out.jsonl").write_text("earlier")
    command = ("tag", path, "-o", tmp_path / output, "--shard-size", 2)
    job = start("hf_evtemp", *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)))
    error = job.communicate()[1]
    assert job.returncode == 1 and "File too large" in error and "Traceback" not in error
    assert (tmp_path / "out.jsonl").read_text() == "earlier" and not list(tmp_path.rglob(".evtemp-*"))
    assert len(list(tmp_path.glob("out/part-*"))) == (2 if output == "out" else 0)
    assert evtemp(*command)[0] == 0 and [document.id for document in read(tmp_path / output)] == list(range(9))


@pytest.fixture
def job(write_jsonl, tmp_path):
    """The arguments of a job that has run, and then lost a shard."""
    path = write_jsonl([{"id": n, "text": TEXT} for n in range(6)])
    model = shutil.copytree(model_path("fast"), tmp_path / "model")
    arguments = {"paths": path, "output": tmp_path / "out", "shard_size": 2, "model": model}
    tag_files(**arguments)
    (tmp_path / "out/part-000001.jsonl").unlink()
    return arguments


def test_a_lost_or_cut_shard_is_made_again_wherever_the_files_have_moved(job, tmp_path):
    (tmp_path / "out/part-000002.jsonl").write_text("{")
    (tmp_path / "out/.evtemp-killed").mkdir()
    (tmp_path / "moved").mkdir()
    counts = tag_files(**job | {"paths": shutil.copy(job["paths"], tmp_path / "moved"), "model": "fast", "workers": 3})
    assert counts == {"documents": 6, "events": 6, "resumed": 2}
    assert [document.id for document in read(tmp_path / "out")] == list(range(6))
    assert not (tmp_path / "out/.evtemp-killed").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("weights", "another model"),
        ("config", "another model"),
        ("input", "another input"),
        ("state", "this release cannot read"),
        ({"status": "future"}, "another --status"),
        ({"keywords": "unrest", "shard_size": 3}, "another --keywords and --shard-size"),
        ({"format": "csv"}, "another --format"),
        ({"id_column": "text"}, "another --id-column"),
    ],
)
def test_it_refuses_to_resume_under_anything_else(job, tmp_path, change, message):
    if change == "weights":
        weights = load_file(path := job["model"] / "model.safetensors")
        save_file({name: -weight for name, weight in weights.items()}, path)
    elif change in ("config", "state"):
        path = job["model"] / "config.json" if change == "config" else tmp_path / "out/.evtemp/job.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"pack_words": 9, "format_version": 2}))
    elif change == "input":
        before = job["paths"].stat()
        job["paths"].write_text(job["paths"].read_text().replace('"id": 5', '"id": 7'))
        os.utime(job["paths"], ns=(before.st_atime_ns, before.st_mtime_ns))
    before = contents(tmp_path / "out")
    with pytest.raises(EvtempError, match=message):
        tag_files(**job | (change if isinstance(change, dict) else {}))
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("ids", [[0, 1, 2, 9], [0, 1], [0, 1, 2, 3, 4]])
def test_a_pipe_must_give_the_same_records_again(tmp_path, monkeypatch, ids):
    def run(ids):
        (path := tmp_path / "pipe").write_text("".join(json.dumps({"id": n, "text": TEXT}) + "\n" for n in ids))
        with path.open() as source:
            monkeypatch.setattr("sys.stdin", source)
            tag_files("-", tmp_path / "out", shard_size=2)

    run([0, 1, 2, 3])
    before = contents(tmp_path / "out")
    with pytest.raises(EvtempError, match="another input"):
        run(ids)
    assert contents(tmp_path / "out") == before


def test_a_worker_killed_while_it_sends_a_result_stops_the_job(start, tmp_path):
    (tmp_path / "half_sent.py").write_text(
        """
import os, sys
from multiprocessing.connection import Connection
from hf_evtemp import EvtempError
from hf_evtemp.tagging.workers import process_pool

def task():
    Connection._send = lambda self, data: (os.write(self.fileno(), data[:-1]), os.kill(os.getpid(), 9))

try:
    with process_pool(2) as pool:
        pool.submit(task).result()
except EvtempError as error:
    sys.exit(str(error))
"""
    )
    assert start("half_sent", cwd=tmp_path).communicate(timeout=60)[1].startswith("a worker was killed")
