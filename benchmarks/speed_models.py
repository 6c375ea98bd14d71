"""Every shipped model through every interface, beside its peer."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import peers
from pages import table
from timing import command_seconds, count_words, evtemp, python, seconds, sentences, take_words, write_texts
from transformers import pipeline

import hf_evtemp
import hf_evtemp.auto

# Each model's peer and language, and how many words take the slower of the two some ten seconds.
MODELS = {
    "fast": ("spaCy", "en", 140_000),
    "accurate": ("stock XLM-R", "en", 4_000),
    "depchain-lstm": ("Stanza", "en", 12_000),
    "bilstm-crf": ("spaCy, Italian", "it", 40_000),
}


def call_for_each(tag: Callable[[Sequence[str]], object], texts: Sequence[str]) -> object:
    return [tag([text]) for text in texts]


def call_once(tag: Callable[[Sequence[str]], object], texts: Sequence[str]) -> object:
    return tag(texts)


def time_model(model: str, articles: Sequence[str], scratch: Path) -> Iterator[tuple[str, list[float], list[float]]]:
    """For each input: our words a second through Python, the pipeline and the command, then the peer's."""
    peer_name, _, words = MODELS[model]
    peer = peers.PEERS[peer_name]()
    peer(["It begins."])

    def warmed(tag: Callable[[Sequence[str]], object]) -> Callable[[Sequence[str]], object]:
        tag(["Talks began."])
        return tag

    def fresh_tagger() -> Callable[[Sequence[str]], object]:  # anew for each run, so that no word is remembered
        tagger = hf_evtemp.load(model, workers=1)
        return warmed(lambda texts: list(tagger.pipe(texts)))

    def fresh_pipeline() -> Callable[[Sequence[str]], object]:
        return warmed(pipeline("event-tagging", model=hf_evtemp.model_path(model), device="cpu"))

    for name, texts, use in (
        ("one sentence a call", take_words(sentences(articles), words // 10), call_for_each),
        ("short texts", take_words(sentences(articles), words // 2), call_once),
        ("long articles", take_words(articles, words), call_once),
    ):
        job, in_command = partial(use, texts=texts), texts[:1] if use is call_for_each else texts
        path = write_texts(in_command, scratch / "texts.jsonl")
        command = evtemp("tag", path, "--model", model, "--workers", 1, "-o", scratch / "events.jsonl")
        ours = [count_words(texts) / seconds(job, fresh) for fresh in (fresh_tagger, fresh_pipeline)]
        theirs = [count_words(texts) / seconds(partial(job, peer))] * 2
        ours.append(count_words(in_command) / command_seconds(command))
        theirs.append(count_words(in_command) / command_seconds(python(peers.__file__, peer_name, path)))
        yield name, ours, theirs


def tables(articles: dict[str, list[str]], models: Sequence[str], scratch: Path) -> dict[str, str]:
    rows, on_articles = [], {}
    for model in models:
        peer, lang, _ = MODELS[model]
        for name, ours, theirs in time_model(model, articles[lang], scratch):
            ratios = [f"{mine / other:.1f}" for mine, other in zip(ours, theirs, strict=True)]
            rows.append([f"`{model}`", peer, name, *ratios, f"{round(ours[0], -1):,.0f}"])
            on_articles[model], on_articles[peer] = ours[0], theirs[0]
    if "fast" in models:
        peer, lang, words = MODELS["accurate"]
        if peer not in on_articles:
            texts = take_words(articles[lang], words)
            on_articles[peer] = count_words(texts) / seconds(partial(peers.PEERS[peer](), texts))
        rows.append(["`fast`", peer, "long articles", f"{on_articles['fast'] / on_articles[peer]:.0f}", "", "", ""])
    header = ["Model", "Peer", "Input", "Python", "`pipeline`", "Command", "Our words a second"]
    return {"models": table(header, rows, text_columns=3)}
