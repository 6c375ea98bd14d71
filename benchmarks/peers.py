"""The tools that the models are timed against. As a script: `python peers.py PEER TEXTS.jsonl`, their command line."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

Peer = Callable[[Sequence[str]], object]

STANZA_FOLDER = Path(__file__).parent.parent / "runs" / "stanza-default-size"


def spacy_pipeline(package: str) -> Peer:
    import spacy

    # Parsing alone: the entity recogniser and lemmatiser would only flatter the ratio.
    nlp = spacy.load(package, exclude=["ner", "lemmatizer"])

    def parse(texts: Sequence[str]) -> object:
        long = len(texts[0]) > 1_000  # its default of 256 articles a batch is slower
        return nlp(texts[0]) if len(texts) == 1 else list(nlp.pipe(texts, batch_size=8 if long else 256))

    return parse


def stock_pipeline() -> Peer:
    from transformers import logging, pipeline

    logging.set_verbosity_error()
    classify = pipeline(
        "token-classification", "FacebookAI/xlm-roberta-base", aggregation_strategy="simple", stride=32, device="cpu"
    )
    return lambda texts: classify(list(texts))


def stanza_pipeline() -> Peer:
    import stanza

    processors = "tokenize,pos,lemma,depparse"
    nlp = stanza.Pipeline("en", str(STANZA_FOLDER), processors=processors, download_method=None, logging_level="FATAL")
    for name in ("pos", "depparse"):
        nlp.processors[name].trainer.model.float()  # its word vectors are stored as float16
    return lambda texts: nlp.bulk_process(list(texts))


def make_stanza_models(data: Path) -> None:
    """Stanza's tagger and parser at their default sizes, barely trained, behind the shipped parser's tokenizer."""
    import shutil

    import hf_evtemp
    from hf_evtemp.training import train

    if not STANZA_FOLDER.joinpath("training.json").exists():
        train(Path(__file__).with_name("stanza-default-size.toml"), data=data, output=STANZA_FOLDER)
    # An untrained tokenizer would give sentences of absurd lengths.
    shipped = Path(hf_evtemp.model_path("depchain-lstm"), "parser", "en", "tokenize")
    shutil.copytree(shipped, STANZA_FOLDER / "en" / "tokenize", dirs_exist_ok=True)


PEERS: dict[str, Callable[[], Peer]] = {
    "spaCy": lambda: spacy_pipeline("en_core_web_sm"),
    "spaCy, Italian": lambda: spacy_pipeline("it_core_news_md"),
    "stock XLM-R": stock_pipeline,
    "Stanza": stanza_pipeline,
}

if __name__ == "__main__":
    lines = Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()
    PEERS[sys.argv[1]]()([json.loads(line)["text"] for line in lines])
