"""Train one BiLSTM-CRF, on gold labels and optionally on the events that a teacher finds in more text."""

import logging
from dataclasses import replace
from pathlib import Path

from accelerate.utils import set_seed

from ..tagging.decoding import JointDecoder
from ..tagging.loading import load, read_config
from ..tagging.passage import Passage
from .bilstm_crf_setup import ModelSettings, count_words, learnt_outputs, prepare
from .data import DataSettings, Source, load_sources
from .distillation import Teacher, load_text, prepare_teacher
from .loop import TrainingSettings
from .recipe import Recipe
from .run import Run
from .validation import validate
from .vector_sources import VectorSource, make_vectors

logger = logging.getLogger(__name__)


def train(recipe: Recipe, data_dir: Path, output: Path) -> None:
    recipe.allow("model", "training", "vectors", "data", "teacher", "text")
    settings = recipe.table("model", ModelSettings)
    training = recipe.table("training", TrainingSettings)
    vector_source = recipe.table("vectors", VectorSource)
    gold = load_sources(recipe.tables("data", DataSettings), data_dir)
    learnt_outputs(gold)
    text = load_text(recipe, gold, data_dir)
    run = Run(recipe, gold + text, output)
    if run.finished:
        logger.info("%s is already trained", output)
        return
    vector_source.check(data_dir)
    teacher = prepare_teacher(recipe, data_dir, output)
    taught = [_label(source, teacher) for source in text] if teacher else []

    counts = count_words(document for source in gold + text for document in source.train)
    words = [word for word, _ in counts.most_common()]
    vectors = make_vectors(vector_source, words, data_dir, cache=run.work, common=settings.vocabulary_size)
    set_seed(training.seed)
    model, tokenizer, _, task = prepare(settings, vectors, gold, taught)
    run.fit(task, training)
    run.save_model(model, tokenizer, half=True)
    run.finish({"validation": validate(load(output), gold)})


def _label(source: Source, teacher: Teacher) -> Source:
    """The text with the teacher's events as its labels."""
    config = read_config(teacher.folder)
    passage = Passage(source.train, pack_words=config["pack_words"])
    found = JointDecoder(config).find_events(passage, teacher.probabilities(source.train, source.name))
    documents = [replace(d, events=events, exhaustive=True) for d, events in zip(source.train, found, strict=True)]
    return replace(source, train=documents, settings=replace(source.settings, labels=["extent", "class"]))
