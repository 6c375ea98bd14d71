"""The corpora whose layout we know, as datasets: where their files lie, their configs, and what their cards say."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..corpora import CORPORA
from ..errors import EvtempError, InputError


@dataclass(frozen=True, kw_only=True)
class Collection:
    title: str
    notes: str = ""
    views: tuple[str, ...] = ("documents", "bio", "mentions")  # its configs; the first is the default
    corpora: Mapping[str, tuple[str, ...]]  # for each, the paths under the data folder that show it is there


COLLECTIONS = {
    "eventstatus": Collection(
        title="EventStatus",
        notes="Mentions of civil unrest in English and Spanish news, each PAST, ONGOING or FUTURE. The corpus has no "
        "official split, and Dai et al. (2017) cross-validate, so all of it is `train`. Mentions that are not unrest "
        "events are left out of the mention configs. The reader has seen no real file of this corpus.",
        views=("documents", "chains", "windows", "trees", "mentions"),
        corpora={
            f"eventstatus-{lang}": (f"data/{folder}/annotated?texts", f"{folder}/annotated?texts")
            for lang, folder in [("en", "English"), ("es", "Spanish")]
        },
    ),
    "eventi": Collection(
        title="EVENTI",
        notes="The extent and TimeML class of events in Italian news (EVALITA 2014). `validation` is the training "
        "articles that were TempEval-2's test data, after Caselli (2018); that is unverified. The reader has seen no "
        "real file of this corpus.",
        views=("bio", "documents"),
        corpora={"eventi": ("EVENTI_CORPUS", "EVENTI_ELG/EVENTI_CORPUS")},
    ),
    "tempeval3": Collection(
        title="TempEval-3",
        notes="English news. `train` is TimeBank and AQUAINT, less the articles that TORQUE dev quotes, and `test` is "
        "the platinum set. Status is an event's link to the creation time, where it has one. AQUAINT's polarity is "
        "corrupt in the release, so it is unknown here.",
        corpora={"tempeval3": ("tempeval3/TBAQ-cleaned",)},
    ),
    "tempeval2": Collection(
        title="TempEval-2",
        notes="Italian and Spanish news, with ordinary spelling restored. Status is an event's link to the creation "
        "time, where it has one. The Italian release has no classes: those in `train` are model-labelled, and those in "
        "`test` are unknown.",
        corpora={"tempeval2-it": ("tempeval2/training/italian",), "tempeval2-es": ("tempeval2/training/espanol",)},
    ),
    "torque": Collection(
        title="TORQUE",
        notes="English news passages. Status comes from the answers to the three default questions. `test` is TORQUE's "
        "dev set. Unmarked words are unknown, not negatives.",
        views=("documents", "mentions"),
        corpora={"torque": ("torque/dev.json",)},
    ),
}


def find_corpora(path: Path, name: str | None) -> tuple[Collection, list[str], Path] | None:
    """The collection at `path`, those of its corpora that are there, and their data folder.

    `name` is a collection's, or a corpus's as recipes name it. Without one, None unless the layout is a known one.
    """
    if name is not None and name not in COLLECTIONS and name not in CORPORA:
        raise EvtempError(f"unknown corpus {name!r}; expected one of {', '.join(COLLECTIONS | CORPORA)}")
    wanted = {key: one for key, one in COLLECTIONS.items() if name in (None, key, *one.corpora)}
    if name is not None and not wanted:
        return Collection(title=name, corpora={name: ()}), [name], _data_folder(path, name)
    found = {}
    for key, collection in wanted.items():
        data = _data_folder(path, key)
        there = [corpus for corpus, signs in collection.corpora.items() if any(any(data.glob(s)) for s in signs)]
        if there := [corpus for corpus in there if name in (None, key, corpus)]:
            found[key] = collection, there, data
    if len(found) > 1:
        raise InputError(path, None, f"holds several corpora; name one of {', '.join(found)} as the corpus")
    if name is not None and not found:
        signs = [signs[0] for one in wanted.values() for signs in one.corpora.values()]
        raise InputError(path, None, f"holds no {' or '.join(signs)}; lay the corpus out as docs/data.md shows")
    return next(iter(found.values()), None)


def _data_folder(path: Path, name: str) -> Path:
    """The corpus's own folder may be given in place of the one that holds it."""
    path = Path(os.path.abspath(path))
    own_folder = path.name == name and name not in ("eventstatus", "eventi") and not (path / name).is_dir()
    return path.parent if own_folder else path
