import socket
import subprocess

import pytest
from distributed import Client, LocalCluster

from hf_evtemp import EvtempError
from hf_evtemp.tagging.source import ModelSource, model_digest


def test_a_job_outlives_one_of_its_two_workers(articles, expected, joined, start, wait_until, tmp_path):
    settings = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        address = cluster.scheduler_address
        options = (
            "--nthreads",
            1,
            "--no-nanny",
            "--no-dashboard",
            "--host",
            "127.0.0.1",
            "--local-directory",
            tmp_path,
        )
        options += ("--dashboard-address", "127.0.0.1:0")
        workers = [start("dask", "worker", address, *options, stderr=subprocess.DEVNULL) for _ in range(2)]
        client.wait_for_workers(2, timeout=120)

        # Its input is a pipe that stays open, so the job cannot finish before the worker is killed.
        out, lines = tmp_path / "out", articles.read_text().splitlines(keepends=True)
        job = start("hf_evtemp", "tag", "-o", out, "--cluster", address, "--shard-size", 50, stdin=subprocess.PIPE)
        job.stdin.writelines(lines[:1000])
        job.stdin.flush()
        wait_until((out / "part-000005.jsonl").exists)
        loaded = client.run(lambda: "hf_evtemp.tagging.joint" in __import__("sys").modules)
        assert list(loaded.values()) == [True, True]
        workers[0].kill()
        error = job.communicate("".join(lines[1000:]))[1]
        assert job.returncode == 0, error
        assert joined(out) == expected and len(client.nthreads()) == 1


def test_no_scheduler(evtemp, articles, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_evtemp.tagging.runners._CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        code, _, error = evtemp("tag", articles, "-o", tmp_path / "out", "--cluster", address)
    assert code == 1 and f"no Dask scheduler answers at {address!r}" in error and not (tmp_path / "out").exists()


def test_a_worker_refuses_another_model():
    with pytest.raises(EvtempError, match="a worker has another model"):
        ModelSource("fast", digest=model_digest("bilstm-crf")).kept_tagger()
