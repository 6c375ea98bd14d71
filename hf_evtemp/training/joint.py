"""Train the joint model, on gold labels and optionally on a teacher's probabilities."""

import json
import logging
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from accelerate import PartialState
from accelerate.utils import set_seed

from ..errors import InputError
from ..models.heads import HEADS
from ..models.modeling_joint import JointModel
from ..tagging.exports import export_into_folder
from ..tagging.joint import torch_engine
from ..tagging.loading import load, read_config
from ..tagging.passage import Passage
from ..tagging.tagger import Tagger
from .calibration import calibrate
from .data import DataSettings, Source, languages, load_sources
from .distillation import Teacher, load_text, prepare_teacher
from .earlier import earlier_model
from .joint_examples import Collator, gold_labels, make_examples, with_teacher
from .joint_setup import ModelSettings, build
from .joint_start import load_start, settings_from
from .loop import Task, TrainingSettings
from .precision import autocast, uses_bf16
from .recipe import Recipe
from .run import Run
from .validation import validate

logger = logging.getLogger(__name__)


def train(recipe: Recipe, data_dir: Path, output: Path) -> None:
    recipe.allow("model", "training", "data", "start", "teacher", "text")
    if "start" not in recipe.content and not recipe.table("model", ModelSettings).encoder:
        raise InputError(recipe.path, None, "give an 'encoder' in [model], or a model to [start] from")
    training = recipe.table("training", TrainingSettings)
    gold = load_sources(recipe.tables("data", DataSettings), data_dir)
    sources = gold + load_text(recipe, gold, data_dir)
    run = Run(recipe, sources, output)
    if run.finished:
        logger.info("%s is already trained", output)
        return
    start = earlier_model(recipe, "start", data_dir, output)
    settings = settings_from(recipe, start) if start else recipe.table("model", ModelSettings)
    teacher = prepare_teacher(recipe, data_dir, output)

    set_seed(training.seed)
    passages = [Passage(source.train, pack_words=settings.pack_words) for source in sources]
    taught = read_config(teacher.folder)["outputs"] if teacher else []
    outputs = [name for name in HEADS if name in taught or any(name in source.outputs() for source in gold)]
    forms = chain.from_iterable(passage.forms for passage in passages)
    facts = {"languages": languages(gold), "outputs": outputs}
    model, tokenizer = load_start(start, settings, facts) if start else build(settings, forms, facts)
    encoder = tokenizer.word_encoder()
    examples = []
    for source, passage in zip(sources, passages, strict=True):
        examples += make_examples(passage, _labels(source, passage, teacher, taught), encoder)

    small = settings.backbone == "bilstm"
    config = model.config.to_dict()
    engine = torch_engine(model, tokenizer)
    task = Task(
        model=model,
        examples=examples,
        # An encoder's steps are pieces, not words.
        lengths=[len(ids) if small else int((ids != encoder.pad_id).sum()) for ids, _, _ in examples],
        collate=Collator(encoder=encoder, unknown_rate=settings.unknown_rate, recase_rate=settings.recase_rate),
        validate=lambda: validate(Tagger(engine, config), gold),
    )
    device = PartialState().device
    if model.config.adapted_encoder and uses_bf16(device, training.precision):
        _keep_frozen_weights_in_bf16(model)
    run.fit(task, training)
    with autocast(device, training.precision):
        temperature = calibrate(model, engine, [d for s in gold if s.settings.calibrate for d in s.validation])

    run.save_model(model, tokenizer, half=small)
    if source_encoder := model.config.adapted_encoder:
        _leave_pieces_to_encoder(output, source_encoder)
    if small:
        export_into_folder(output, config)
    saved = load(output, device="cpu" if small else str(model.device))
    run.finish({"status_temperature": temperature, "validation": validate(saved, gold)})


def _keep_frozen_weights_in_bf16(model: JointModel) -> None:
    """Autocast would convert them at every step, and peft would convert each adapter's input there and back."""
    for parameter in model.parameters():
        if not parameter.requires_grad:
            parameter.data = parameter.data.bfloat16()
    for module in model.modules():
        if hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False  # type: ignore[assignment]


def _leave_pieces_to_encoder(folder: Path, encoder: Mapping[str, Any]) -> None:
    """A multilingual vocabulary is larger than the adapters, and comes with the encoder anyway."""
    path = folder / "tokenizer_config.json"
    settings = json.loads(path.read_bytes()) | {"pieces_from": {name: encoder[name] for name in ("name", "revision")}}
    path.write_text(json.dumps(settings, indent=2, sort_keys=True) + "\n", encoding="utf-8")
    (folder / "tokenizer.json").unlink()


def _labels(source: Source, passage: Passage, teacher: Teacher | None, taught: Sequence[str]) -> np.ndarray:
    labels = source.settings.weight * gold_labels(passage, source.settings.labels)
    heads = [name for name in taught if name in source.settings.taught]
    if teacher is None or not heads:
        return labels
    return with_teacher(labels, teacher.probabilities(source.train, source.name), heads)
