"""Clocks, cores and inputs for the speed benchmark."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from hf_evtemp.models.windows import sentence_bounds
from hf_evtemp.models.words import split_words

CORES = sorted(os.sched_getaffinity(0))

_ENOUGH_SECONDS = 3.0
_MOST_REPEATS = 3


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """For this thread, and the threads and processes that it starts."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES[:count])
    yield
    os.sched_setaffinity(0, before)


def seconds(job: Callable[..., object], prepare: Callable[[], object] | None = None) -> float:
    """The best of up to three runs. `prepare` is not timed, and its result goes to the job."""
    times: list[float] = []
    while len(times) < _MOST_REPEATS and sum(times) < _ENOUGH_SECONDS:
        arguments = [prepare()] if prepare else []
        start = time.perf_counter()
        job(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments: object) -> list[str]:
    return [sys.executable, *map(str, arguments)]


def evtemp(*arguments: object) -> list[str]:
    return python("-m", "hf_evtemp", *arguments)


def command_seconds(command: Sequence[str]) -> float:
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


def take_words(texts: Iterable[str], words: int) -> list[str]:
    """The first texts that hold so many words, going round again if need be."""
    taken = []
    for text in cycle(texts):
        taken.append(text)
        if (words := words - len(text.split())) <= 0:
            break
    return taken


def sentences(articles: Iterable[str]) -> Iterator[str]:
    for text in articles:
        words = split_words(text)
        for first, end in sentence_bounds(text, words):
            if 5 <= end - first <= 60:
                yield text[words.starts[first] : words.ends[end - 1]]


def write_texts(texts: Iterable[str], path: Path) -> Path:
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), encoding="utf-8")
    return path
