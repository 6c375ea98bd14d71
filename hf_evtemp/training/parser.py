"""Train a compact Stanza pipeline on a UD treebank, with Stanza's own trainers."""

import logging
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import stanza
from stanza.models import parser, tagger, tokenizer
from stanza.resources.common import logging_level_context

from ..errors import InputError
from ..syntax.accuracy import attachment_scores
from ..syntax.stanza_parser import StanzaParser
from . import parser_data
from .parser_folder import write_pipeline
from .recipe import Recipe
from .run import Run

logger = logging.getLogger(__name__)

# The tagger comes first, so that missing word vectors stop a run before anything has trained.
TRAINERS = {"tagger": tagger, "parser": parser, "annealing": parser, "tokenizer": tokenizer}
SPLITS = ("train", "dev", "test")


@dataclass(frozen=True, kw_only=True)
class _DataSettings:
    train: str
    dev: str
    test: str
    news: list[str] = field(default_factory=list)  # patterns of files whose words get vectors first


@dataclass(frozen=True, kw_only=True)
class _VectorSettings:
    package: str
    words: int
    news_words: int
    dimensions: int


def train(recipe: Recipe, data_dir: Path, output: Path) -> None:
    """Make `output` a folder that `load_parser` takes. A stopped run resumes after its last finished stage."""
    settings = _read_settings(recipe, data_dir)
    run = Run(recipe, [], output)
    if run.finished:
        logger.info("%s is already trained", output)
        return
    work = run.work / run.fingerprint[:12]  # an edited recipe must not resume from these stages
    trained = {stage: _train_stage(stage, settings, data_dir, work) for stage in TRAINERS}
    write_pipeline(
        output,
        lang=settings["lang"],
        tokenizer=trained["tokenizer"],
        tagger=trained["tagger"],
        parser=trained["annealing"],
        vectors=work / "vectors.pt",
    )

    # Scored from the folder, so that the figures are those of the rounded weights.
    pipeline = StanzaParser(output, lang=settings["lang"])
    scores = {split: attachment_scores(pipeline, data_dir / settings["data"][split]) for split in SPLITS[1:]}
    run.finish({"stanza_version": stanza.__version__, "scores": scores})


def _train_stage(stage: str, settings: Mapping[str, Any], data_dir: Path, work: Path) -> Path:
    """Train one of `TRAINERS` unless `work` has its result."""
    result = work / f"{stage}.pt"
    if result.exists():
        logger.info("keeping %s from an earlier run", result)
        return result
    folder = work / stage
    folder.mkdir(parents=True, exist_ok=True)
    best = folder / "best.pt"
    inherited = {}
    if stage == "annealing":
        inherited = {**settings["parser"], "continue_from": _train_stage("parser", settings, data_dir, work)}
    with redirect_stdout(sys.stderr), logging_level_context("INFO", None):
        options = {
            "lang": settings["lang"],
            "shorthand": f"{settings['lang']}_compact",
            "seed": settings["seed"],
            "save_dir": folder,
            "save_name": best.name,
            **_write_inputs(stage, settings, data_dir, folder),
            **inherited,
            **settings[stage],
        }
        TRAINERS[stage].main([f"--{k}" if v is True else f"--{k}={v}" for k, v in options.items()])
    return best.replace(result)


def _write_inputs(stage: str, settings: Mapping[str, Any], data_dir: Path, folder: Path) -> dict[str, Path]:
    """Write the files that a stage reads, and return its trainer's options for them."""
    train, dev = folder / "train.conllu", folder / "dev.conllu"
    for path in (train, dev):
        parser_data.write_plain_treebank(data_dir / settings["data"][path.stem], path)
    if stage == "tokenizer":
        for path in (train, dev):
            parser_data.write_tokenizer_files(path)
        return {
            "txt_file": train.with_suffix(".txt"),
            "label_file": train.with_suffix(".labels"),
            "dev_txt_file": dev.with_suffix(".txt"),
            "dev_label_file": dev.with_suffix(".labels"),
            "mwt_json_file": dev.with_suffix(".json"),
            "dev_conll_gold": dev,
            "conll_file": folder / "predicted.conllu",
        }
    vectors = folder.parent / "vectors.pt"
    if not vectors.exists():
        news = sorted(path for pattern in settings["data"].get("news", []) for path in data_dir.glob(pattern))
        # Written aside and then moved, so that a killed run leaves no half of a file.
        parser_data.write_vectors(folder / vectors.name, news, **settings["vectors"])
        (folder / vectors.name).replace(vectors)
    return {"train_file": train, "eval_file": dev, "wordvec_pretrain_file": vectors}


def _read_settings(recipe: Recipe, data_dir: Path) -> Mapping[str, Any]:
    """Fail now on what would otherwise fail after the first stages have trained."""
    kinds = {"lang": str, "seed": int} | dict.fromkeys(("data", "vectors", *TRAINERS), dict)
    recipe.allow(*kinds)
    for key, kind in kinds.items():
        if not isinstance(recipe.content.get(key), kind):
            raise InputError(recipe.path, None, f"it lacks {key!r}, as {'a table' if kind is dict else kind.__name__}")
    recipe.table("vectors", _VectorSettings)
    data = recipe.table("data", _DataSettings)
    for pattern in (data.train, data.dev, data.test, *data.news):
        if not (data_dir / pattern).exists() and (Path(pattern).is_absolute() or not any(data_dir.glob(pattern))):
            raise InputError(recipe.path, None, f"[data]: {data_dir / pattern} does not exist")
    return recipe.content
