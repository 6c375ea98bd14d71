"""The parts around the network: each stage of tagging, the readers, the scorer and an epoch of training."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas
from pages import table
from timing import count_words, seconds, write_texts

import hf_evtemp
from hf_evtemp.models.pieces import WordEncoder
from hf_evtemp.tagging.decoding import JointDecoder
from hf_evtemp.tagging.onnx_network import OnnxNetwork
from hf_evtemp.tagging.passage import Passage
from hf_evtemp.training import run, train

_STAGES = {
    "Words and windows": (Passage, "__init__"),
    "Pieces": (WordEncoder, "encode"),
    "Network": (OnnxNetwork, "_run"),
    "Decoding": (JointDecoder, "find_events"),
}
_EPOCH = """kind = "joint"
start.model = "fast"
training = { epochs = 1, batch_tokens = 2000 }
data = [{ path = "gold.jsonl" }]
"""


def clocked(spent: Counter, name: str, owner: object, attribute: str) -> Any:
    """A context in which the time within a function adds up under `name`."""
    function: Callable = getattr(owner, attribute)

    def timed(*arguments: Any, **options: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments, **options)
        spent[name] += time.perf_counter() - start
        return result

    return patch.object(owner, attribute, timed)


def stage_shares(source: Path, scratch: Path) -> str:
    spent: Counter = Counter()
    tagger = hf_evtemp.load(workers=1)
    with ExitStack() as stack:
        for name, place in _STAGES.items():
            stack.enter_context(clocked(spent, name, *place))
        marks = [time.perf_counter()]
        documents = list(hf_evtemp.read(source))
        marks.append(time.perf_counter())
        tagged = list(tagger.pipe(documents))
        marks.append(time.perf_counter())
    hf_evtemp.write(tagged, scratch / "gold.jsonl")
    end = time.perf_counter()
    stages = {"Reading": marks[1] - marks[0], **spent, "Batching and the rest": marks[2] - marks[1] - spent.total()}
    stages["Writing"] = end - marks[2]
    return table(list(stages), [[f"{part / (end - marks[0]):.0%}" for part in stages.values()]], text_columns=0)


def tables(articles: Sequence[str], scratch: Path) -> dict[str, str]:
    source = write_texts(articles, scratch / "articles.jsonl")
    stages = stage_shares(source, scratch)
    tagged = list(hf_evtemp.read(scratch / "gold.jsonl"))
    tagging = seconds(lambda tagger: list(tagger.pipe(articles)), partial(hf_evtemp.load, workers=1))

    frame = pandas.DataFrame({"text": [text[:30_000] for text in articles]})  # as much as a cell of xlsx holds
    frame.to_csv(scratch / "articles.csv", index=False)
    frame.to_parquet(scratch / "articles.parquet")
    frame.to_excel(scratch / "articles.xlsx", index=False)
    jobs: dict[str, Callable[[], object]] = {}
    for suffix in ("jsonl", "csv", "parquet", "xlsx"):
        jobs[f"Read articles, {suffix}"] = lambda s=suffix: list(hf_evtemp.read(scratch / f"articles.{s}"))
    for format in ("jsonl", "csv", "parquet", "xlsx", "html", "timeml", "cat", "conll"):
        path = scratch / (format if format in ("timeml", "cat") else f"events.{format}")
        jobs[f"Write events, {format}"] = partial(hf_evtemp.write, tagged, path, format=format)
        if format in ("jsonl", "timeml", "cat", "conll"):
            jobs[f"Read events, {format}"] = lambda path=path: list(hf_evtemp.read(path))
    jobs["Score"] = partial(hf_evtemp.score, tagged, tagged)
    times = {name: seconds(job) for name, job in jobs.items()}

    (scratch / "epoch.toml").write_text(_EPOCH)
    spent: Counter = Counter()
    with clocked(spent, "An epoch of training `fast`, with validation", run, "fit"):
        train(scratch / "epoch.toml", data=scratch, output=scratch / "model")
    rows = [[name, f"{taken / tagging:.2f}"] for name, taken in (times | spent).items()]
    header = [f"On {count_words(articles):,} words", "Time, where tagging them takes 1"]
    return {"stages": stages, "parts": table(header, rows)}
