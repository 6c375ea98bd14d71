"""Large jobs with `fast`: two workers, keywords, start-up and memory."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from pages import table
from timing import CORES, command_seconds, evtemp, on_cores, python, seconds, take_words, write_texts

# A new interpreter starts the command, since Linux counts a parent's memory at the fork into its child's peak.
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def peak_megabytes(command: Sequence[str]) -> float:
    return int(subprocess.run(python("-c", _PEAK, *command), check=True, capture_output=True).stdout) / 1024


def tables(articles: Sequence[str], scratch: Path) -> dict[str, str]:
    inputs = {n: write_texts(take_words(articles, n * 1_000_000), scratch / f"{n}.jsonl") for n in (1, 3, 10)}

    def job(output: str, *options: object) -> float:
        command = evtemp("tag", inputs[3], "--format", "jsonl", "-o", f"{scratch}/{output}", *options)
        remove_earlier = lambda: shutil.rmtree(scratch / "shards", ignore_errors=True)  # noqa: E731
        return seconds(lambda _: subprocess.run(command, check=True, capture_output=True), remove_earlier)

    one = job("events.jsonl", "--workers", 1)
    keywords = job("events.jsonl", "--workers", 1, "--keywords", "unrest")
    rows = [["`--keywords unrest` against every event", f"{one / keywords:.1f}×"]]
    if len(CORES) > 1:
        alone = {"events.jsonl": one, "shards/": job("shards/", "--workers", 1)}
        with on_cores(2):
            for name, output in (("one file", "events.jsonl"), ("a folder of shards", "shards/")):
                ratio = alone[output] / job(output, "--workers", 2)
                rows.append([f"Two workers against one, to {name}", f"{ratio:.2f}×"])
    start = command_seconds(evtemp("tag", "--text", "Drivers will strike on Friday."))
    rows.append(["`evtemp tag --text`, start to result", f"{start:.2f} s"])
    for millions in (1, 10):
        peak = peak_megabytes(evtemp("tag", inputs[millions], "--workers", 1))
        rows.append([f"Peak memory of a worker, {millions} million words", f"{peak:.0f} MB"])
    return {"jobs": table(["What", "Measured"], rows)}
