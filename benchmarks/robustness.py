"""How far the joint models' scores move with the spelling of the text, and without int8."""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pages import table

import hf_evtemp
from hf_evtemp import Document, Tagger
from hf_evtemp.scoring.report import build_report, predict
from hf_evtemp.tagging.joint import torch_engine
from hf_evtemp.tagging.torch_network import load_pretrained

_MISSPELT_SHARE = 0.2  # of the words of five letters or more


def recased(change: Callable[[str], str]) -> Callable[[str], str]:
    """Letter by letter, so that the offsets stand: "ß" would become "SS"."""
    return lambda text: "".join(new if len(new := change(letter)) == 1 else letter for letter in text)


def misspelt(text: str) -> str:
    rng = random.Random(text)

    def swap(match: re.Match[str]) -> str:
        word, at = match[0], rng.randrange(1, len(match[0]) - 2)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :] if rng.random() < _MISSPELT_SHARE else word

    return re.sub(r"[^\W\d_]{5,}", swap, text)


SPELLINGS = {"As written": str, "Lower case": recased(str.lower), "Capitals": recased(str.upper), "Misspelt": misspelt}


def scores(tagger: Tagger, gold: Sequence[Document], spell: Callable[[str], str]) -> list[str]:
    respelt = [replace(document, text=spell(document.text)) for document in gold]
    complete = [document for document in respelt if document.exhaustive]
    found = list(tagger.pipe(replace(document, events=[]) for document in complete))
    extent = build_report(complete, found, found)["strict"]["f1"]
    status = build_report(respelt, None, predict(respelt, tagger, detect=False)[1])["status"]["macro_f1"]
    return [f"{100 * figure:.1f}" for figure in (extent, status)]


def robustness_table(models: Mapping[str, Tagger], gold: Sequence[Document]) -> str:
    joint = {name: tagger for name, tagger in models.items() if tagger.config["model_type"] == "evtemp-joint"}
    rows = [[title, *(c for t in joint.values() for c in scores(t, gold, spell))] for title, spell in SPELLINGS.items()]
    rows.append(["As written, on torch in float32"])
    for name, tagger in joint.items():
        engine = torch_engine(*load_pretrained(Path(hf_evtemp.model_path(name)), device="cpu", workers=None))
        rows[-1] += scores(Tagger(engine, tagger.config), gold, str)
    return table(["Text", *(f"`{name}` {figure}" for name in joint for figure in ("extent", "status"))], rows)
