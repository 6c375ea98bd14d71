"""Time the models, large jobs and the other parts, and write the tables of docs/speed.md.

    python benchmarks/speed.py DATA [--only PART ...]

DATA is the folder of docs/data.md. Needs spaCy's en_core_web_sm, en_core_web_lg and it_core_news_md, an otherwise
idle machine, and Linux, to pin the cores.
"""

import argparse
import gc
import os
import tempfile
from pathlib import Path

from pages import DOCS, fill
from timing import on_cores

import hf_evtemp
from hf_evtemp.tagging.loading import shipped_models

ARTICLES = {"en": "raw/en-wikinews-2020.csv", "it": "raw/it-ntrex.jsonl"}


def main() -> None:
    everything = [*shipped_models(), "jobs", "parts"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=everything, help="a table of only some models is not written")
    arguments = parser.parse_args()
    wanted = arguments.only or everything
    articles = {lang: [d.text for d in hf_evtemp.read(arguments.data / name)] for lang, name in ARTICLES.items()}

    os.environ["OMP_NUM_THREADS"] = "1"
    with on_cores(1), tempfile.TemporaryDirectory() as scratch:
        # Imported here, so that their libraries start no more threads than there are cores.
        import peers
        import speed_jobs
        import speed_models
        import speed_parts
        import transformers

        transformers.logging.disable_progress_bar()
        gc.freeze()  # else a collection through those libraries' objects lands in some stage's time
        if "depchain-lstm" in wanted:
            peers.make_stanza_models(arguments.data)
        tables = speed_models.tables(articles, [name for name in speed_models.MODELS if name in wanted], Path(scratch))
        for name, module in (("jobs", speed_jobs), ("parts", speed_parts)):
            if name in wanted:
                tables |= module.tables(articles["en"], Path(scratch))
    print(*tables.values(), sep="\n\n")
    if not set(shipped_models()) <= set(wanted):
        del tables["models"]
    fill(DOCS / "speed.md", tables)


if __name__ == "__main__":
    main()
