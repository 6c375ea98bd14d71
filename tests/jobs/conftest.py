import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from hf_evtemp import tag_files

SENTENCES = ["Drivers will strike on Friday.", "Talks failed.", "Gli operai protestano.", "La huelga terminó ayer."]


@pytest.fixture(scope="session")
def articles(tmp_path_factory):
    """Enough characters for two processes, and quick to tag, since most lie in another column."""
    path = tmp_path_factory.mktemp("input") / "articles.jsonl"
    records = (
        {"id": f"{n:04}", "text": " ".join(SENTENCES[n % 4 :] * 5), "notes": "n" * 500}
        | ({"page": n} if n > 1500 else {})
        for n in range(2000)
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="session")
def expected(articles):
    """What one process writes for them."""
    tag_files(articles, path := articles.with_name("expected.jsonl"), workers=1)
    assert [json.loads(line)["id"] for line in path.read_text().splitlines()] == [f"{n:04}" for n in range(2000)]
    return path.read_bytes()


@pytest.fixture
def joined():
    return lambda folder: b"".join(path.read_bytes() for path in sorted(folder.glob("*.jsonl")))


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait


@pytest.fixture
def start():
    """Start a module of Python's in a process group of its own, which ends with the test."""
    started = []

    def start(module, *arguments, **options):
        options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True} | options
        # A test run in the background ignores Ctrl-C, and a process inherits that, but not a handler.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        started.append(subprocess.Popen([sys.executable, "-m", module, *map(str, arguments)], **options))
        signal.signal(signal.SIGINT, before)
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError), process:
            os.killpg(process.pid, signal.SIGKILL)
