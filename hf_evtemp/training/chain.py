"""Train one chain model, on gold statuses and optionally on a teacher's probabilities."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from accelerate.utils import set_seed

from ..document import Document, Event
from ..errors import EvtempError
from ..models.heads import BEGIN, STATUS
from ..models.provenance import PARSER_FOLDER
from ..scoring import score_tagger
from ..syntax.loading import COMPACT_FOLDER
from ..tagging.chain import ChainEngine, contexts_of, parse_mentions
from ..tagging.passage import Passage
from ..tagging.tagger import Tagger
from ..tagging.torch_network import load_pretrained
from .chain_examples import Example, ParserSettings, count_words, make_task, one_hot, open_parser, with_status
from .chain_setup import ModelSettings, VocabularySettings, build_model, build_tokenizer, make_vocabulary
from .data import DataSettings, Source, load_sources
from .distillation import Teacher, load_text, prepare_teacher
from .loop import TrainingSettings
from .recipe import Recipe
from .run import Run
from .validation import validate
from .vectors import VectorSettings

logger = logging.getLogger(__name__)

# Low, to keep the doubtful nouns that users give as spans. A mention's weight still goes by this probability.
_MIN_EVENT_PROBABILITY = 0.2


def train(recipe: Recipe, data_dir: Path, output: Path) -> None:
    recipe.allow("parser", "vectors", "vocabulary", "model", "training", "data", "teacher", "text")
    settings, training = recipe.table("model", ModelSettings), recipe.table("training", TrainingSettings)
    parsing, vocabulary = recipe.table("parser", ParserSettings), recipe.table("vocabulary", VocabularySettings)
    vector_source = recipe.table("vectors", VectorSettings)
    gold = [
        replace(source, train=with_status(source.train), validation=with_status(source.validation))
        for source in load_sources(recipe.tables("data", DataSettings), data_dir)
    ]
    if not any("status" in source.outputs() for source in gold):
        raise EvtempError("the recipe's [[data]] holds no event with a status to train on")
    if not any(document.events for source in gold for document in source.validation):
        raise EvtempError("no validation event has a status: raise 'validation_share' or give a 'validation_path'")
    sources = gold + load_text(recipe, gold, data_dir)
    run = Run(recipe, sources, output)
    if run.finished:
        logger.info("%s is already trained", output)
        return
    parser, facts = open_parser(parsing, gold, data_dir, run.work)
    teacher = prepare_teacher(recipe, data_dir, output)

    contexts, labels = [], []
    for source in sources:
        for documents, weights in _labelled(source, teacher):
            logger.info("%s: %d mentions", source.name, len(weights))
            contexts += contexts_of(parse_mentions(parser, documents), settings)
            labels += list(source.settings.weight * weights)
    vectors = make_vocabulary(count_words(contexts), vocabulary, vector_source, data_dir)
    set_seed(training.seed)
    tokenizer = build_tokenizer(settings, vectors.words, contexts)
    model = build_model(settings, vectors, tokenizer, facts)
    tagger = Tagger(ChainEngine(model, tokenizer, parser), model.config.to_dict())
    examples = map(Example, map(tokenizer.encode_context, contexts), labels)
    run.fit(make_task(model, tokenizer, settings, examples, lambda: validate(tagger, gold)), training)

    run.save_model(model, tokenizer, half=True)
    # A Stanza folder travels with the model, so that the model's folder works wherever it is copied.
    parser_folder = data_dir / parsing.path if parsing.path else COMPACT_FOLDER if parsing.name == "compact" else None
    if parser_folder and parser_folder.is_dir():
        shutil.copytree(parser_folder, output / PARSER_FOLDER, dirs_exist_ok=True)
    saved = ChainEngine(*load_pretrained(output, device=str(model.device), workers=None), parser)
    tagger = Tagger(saved, model.config.to_dict())
    run.finish({"validation": validate(tagger, gold), "validation_f1": _label_f1(tagger, gold)})


def _labelled(source: Source, teacher: Teacher | None) -> list[tuple[Sequence[Document], np.ndarray]]:
    """Documents with the mentions to learn from, and those mentions' [mentions, statuses] weights."""
    parts: list[tuple[Sequence[Document], np.ndarray]] = []
    if "status" in source.settings.labels:
        parts.append((source.train, one_hot(event.status for d in source.train for event in d.events)))
    if teacher and source.train and "status" in source.settings.taught:
        parts.append(_teacher_mentions(source, teacher))
    return parts


def _teacher_mentions(source: Source, teacher: Teacher) -> tuple[list[Document], np.ndarray]:
    probabilities = teacher.probabilities(source.train, source.name).astype(np.float32)
    words = np.flatnonzero(probabilities[:, BEGIN] >= _MIN_EVENT_PROBABILITY)
    found: list[list[Event]] = Passage(source.train, pack_words=0).events_at(words, words + 1, (() for _ in words))
    documents = [replace(document, events=events) for document, events in zip(source.train, found, strict=True)]
    return documents, probabilities[words, STATUS] * np.sqrt(probabilities[words, BEGIN, None])


def _label_f1(tagger: Tagger, sources: Sequence[Source]) -> dict[str, dict[str, float]]:
    reports = {s.name: score_tagger(s.validation, tagger) for s in sources if any(d.events for d in s.validation)}
    return {
        name: {status: round(scores["f1"], 4) for status, scores in report["status"]["labels"].items()}
        for name, report in reports.items()
    }
