"""Train a compact Stanza pipeline on a UD treebank, with Stanza's own trainers."""

import json
import logging
import shutil
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import stanza
from stanza.models import parser, tagger, tokenizer
from stanza.resources.common import logging_level_context

from hf_evtemp.errors import EvtempError
from hf_evtemp.syntax.accuracy import attachment_scores
from hf_evtemp.syntax.stanza_parser import StanzaParser
from hf_evtemp.training import parser_data
from hf_evtemp.training.parser_folder import write_pipeline

logger = logging.getLogger(__name__)

# The tagger comes first, so that missing word vectors stop a run before anything has trained.
TRAINERS = {"tagger": tagger, "parser": parser, "annealing": parser, "tokenizer": tokenizer}
SPLITS = ("train", "dev", "test")


def train_parser(settings: Mapping[str, Any], data_dir: Path, output_dir: Path) -> dict[str, Any]:
    """Run a `kind = "parser"` recipe, and return the record that it writes to `training.json`.

    `output_dir` becomes a folder that `load_parser` takes. Finished stages wait in `output_dir/work` until
    the end, so an interrupted run resumes after the last of them.
    """
    _check_recipe(settings, data_dir)
    work = output_dir / "work"
    trained = {stage: train_stage(stage, settings, data_dir, work) for stage in TRAINERS}
    write_pipeline(
        output_dir,
        lang=settings["lang"],
        tokenizer=trained["tokenizer"],
        tagger=trained["tagger"],
        parser=trained["annealing"],
        vectors=work / "vectors.pt",
    )

    # Scored from the folder, so that the figures are those of the rounded weights.
    pipeline = StanzaParser(output_dir, lang=settings["lang"])
    scores = {split: attachment_scores(pipeline, data_dir / settings["data"][split]) for split in SPLITS[1:]}
    record = {"stanza_version": stanza.__version__, "settings": dict(settings), "scores": scores}
    (output_dir / "training.json").write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    shutil.rmtree(work)
    return record


def train_stage(stage: str, settings: Mapping[str, Any], data_dir: Path, work: Path) -> Path:
    """Train one of `TRAINERS` unless `work` has its result. Stages can run side by side."""
    result = work / f"{stage}.pt"
    if result.exists():
        logger.info("Keeping %s from an earlier run", result)
        return result
    folder = work / stage
    folder.mkdir(parents=True, exist_ok=True)
    best = folder / "best.pt"
    inherited = {}
    if stage == "annealing":
        inherited = {**settings["parser"], "continue_from": train_stage("parser", settings, data_dir, work)}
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
        # Written aside and then moved, so that a stage beside this one never reads half a file.
        parser_data.write_vectors(folder / vectors.name, news, **settings["vectors"])
        (folder / vectors.name).replace(vectors)
    return {"train_file": train, "eval_file": dev, "wordvec_pretrain_file": vectors}


def _check_recipe(settings: Mapping[str, Any], data_dir: Path) -> None:
    """Fail now on what would otherwise fail after the first stages have trained."""
    for key in ("lang", "seed", "data", "vectors", *TRAINERS):
        if key not in settings:
            raise EvtempError(f"the parser recipe lacks '{key}'")
    for split in SPLITS:
        if split not in settings["data"]:
            raise EvtempError(f"the parser recipe lacks 'data.{split}'")
    for pattern in [*(settings["data"][split] for split in SPLITS), *settings["data"].get("news", [])]:
        if not any(data_dir.glob(pattern)):
            raise EvtempError(f"{data_dir / pattern} does not exist: the recipe needs it")
