"""Train the joint model, on gold labels and optionally on a teacher's probabilities."""

import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from accelerate.utils import set_seed

from ..models.heads import HEADS
from ..tagging.joint import ONNX_GRAPH, JointEngine
from ..tagging.loading import load, read_config
from ..tagging.passage import Passage
from ..tagging.tagger import Tagger
from ..tagging.torch_network import TorchNetwork
from .data import DataSettings, Source, languages, load_sources
from .distillation import Teacher, load_text, prepare_teacher
from .joint_examples import Collator, gold_labels, make_examples, with_teacher
from .joint_setup import ModelSettings, build
from .loop import Task, TrainingSettings
from .recipe import Recipe
from .run import Run
from .validation import validate

logger = logging.getLogger(__name__)


def train(recipe: Recipe, data_dir: Path, output: Path) -> None:
    recipe.allow("model", "training", "data", "teacher", "text")
    settings = recipe.table("model", ModelSettings)
    training = recipe.table("training", TrainingSettings)
    gold = load_sources(recipe.tables("data", DataSettings), data_dir)
    sources = gold + load_text(recipe, gold, data_dir)
    run = Run(recipe, sources, output)
    if run.finished:
        logger.info("%s is already trained", output)
        return
    teacher = prepare_teacher(recipe, data_dir, output)

    set_seed(training.seed)
    passages = [Passage(source.train, pack_words=settings.pack_words) for source in sources]
    taught = read_config(teacher.folder)["outputs"] if teacher else []
    outputs = [name for name in HEADS if name in taught or any(name in source.outputs() for source in gold)]
    forms = chain.from_iterable(passage.forms for passage in passages)
    model, tokenizer = build(settings, forms, {"languages": languages(gold), "outputs": outputs})
    encoder = tokenizer.word_encoder()
    examples = []
    for source, passage in zip(sources, passages, strict=True):
        examples += make_examples(passage, _labels(source, passage, teacher, taught), encoder)

    small = settings.backbone == "bilstm"
    config = model.config.to_dict()
    tagger = Tagger(JointEngine(TorchNetwork(model), encoder, config), config)
    task = Task(
        model=model,
        examples=examples,
        # An encoder's steps are pieces, not words.
        lengths=[len(ids) if small else int((ids != encoder.pad_id).sum()) for ids, _, _ in examples],
        collate=Collator(encoder=encoder, unknown_rate=settings.unknown_rate, recase_rate=settings.recase_rate),
        validate=lambda: validate(tagger, gold),
    )
    run.fit(task, training)

    run.save_model(model, tokenizer, half=small)
    if small:
        from .onnx_export import export_graph

        export_graph(model.config, output / ONNX_GRAPH)
    run.finish({"validation": validate(load(output, device="cpu" if small else str(model.device)), gold)})


def _labels(source: Source, passage: Passage, teacher: Teacher | None, taught: Sequence[str]) -> np.ndarray:
    labels = source.settings.weight * gold_labels(passage, source.settings.labels)
    if teacher is None:
        return labels
    return with_teacher(labels, teacher.probabilities(source.train, source.name), taught)
