"""How many times as fast as spaCy's small English pipeline a model tags raw text, on the same cores.

    python benchmarks/speed.py ARTICLES.csv [--model M] [--cores N]

ARTICLES.csv has a "text" column. Needs spaCy's en_core_web_sm, and Linux, to pin the cores.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

# Parsing alone: the entity recogniser and lemmatiser would only flatter the ratio.
SPACY_EXCLUDE = ["ner", "lemmatizer"]
SPACY_BATCH = 8  # its default of 256 articles is slower
SPACY_COMMAND = f"""
import json, spacy, sys
nlp = spacy.load("en_core_web_sm", exclude={SPACY_EXCLUDE})
texts = (json.loads(line)["text"] for line in open(sys.argv[1], encoding="utf-8"))
for _ in nlp.pipe(texts, batch_size={SPACY_BATCH}, n_process=int(sys.argv[2])): pass
"""


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def command(*arguments: object) -> Callable[[], object]:
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3, help="the best time counts")
    arguments = parser.parse_args()
    cores = arguments.cores
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    import spacy

    import hf_evtemp

    with arguments.articles.open(encoding="utf-8", newline="") as stream:
        texts = [row["text"] for row in csv.DictReader(stream)]
    short = [text[:120] for text in texts]
    nlp = spacy.load("en_core_web_sm", exclude=SPACY_EXCLUDE)

    def fresh(use: Callable[[hf_evtemp.Tagger], object]) -> float:
        tagger = hf_evtemp.load(arguments.model, workers=cores)  # anew, so that no word is remembered
        return seconds(lambda: use(tagger))

    with tempfile.TemporaryDirectory() as folder:
        one, everything = Path(folder, "one.jsonl"), Path(folder, "all.jsonl")
        for path, chosen in ((one, texts[:1]), (everything, texts)):
            path.write_text("".join(json.dumps({"text": text}) + "\n" for text in chosen), encoding="utf-8")
        tag = ("-m", "hf_evtemp", "tag", "--model", arguments.model, "--workers", cores)
        cases: dict[str, tuple[Callable[[], float], Callable[[], object]]] = {
            "`pipe`, all articles": (
                lambda: fresh(lambda tagger: list(tagger.pipe(texts))),
                lambda: list(nlp.pipe(texts, batch_size=SPACY_BATCH, n_process=cores)),
            ),
            "a call for each article": (
                lambda: fresh(lambda tagger: list(map(tagger, texts))),
                lambda: list(map(nlp, texts)),
            ),
            "a call for each 120-character text": (
                lambda: fresh(lambda tagger: list(map(tagger, short))),
                lambda: list(map(nlp, short)),
            ),
            "command, all articles": (
                lambda: seconds(command(*tag, everything)),
                command("-c", SPACY_COMMAND, everything, cores),
            ),
            "command, one article": (lambda: seconds(command(*tag, one)), command("-c", SPACY_COMMAND, one, 1)),
        }
        print(f"{len(texts)} articles, {sum(len(text.split()) for text in texts):,} words, {cores} core(s)\n")
        print(f"| Interface | {arguments.model} (s) | spaCy (s) | Ratio |\n|---|--:|--:|--:|")
        for name, (time_ours, theirs) in cases.items():
            runs = [(time_ours(), seconds(theirs)) for _ in range(arguments.repeats)]
            ours, spacys = map(min, zip(*runs, strict=True))
            print(f"| {name} | {ours:.2f} | {spacys:.2f} | {spacys / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
