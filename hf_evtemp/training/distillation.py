"""A teacher's word probabilities, computed once and kept beside the teacher."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from tqdm.auto import tqdm

from ..document import Document
from ..errors import InputError
from ..models.heads import WIDTH
from ..tagging.joint import JointEngine
from ..tagging.loading import read_config
from ..tagging.passage import Passage
from ..tagging.torch_network import TorchNetwork, load_pretrained
from .data import DataSettings, Source, load_source, source_document
from .kinds import train
from .loop import has_bf16
from .recipe import Recipe

_SHARD_CHARACTERS = 200_000  # a killed run loses at most one shard's work


@dataclass(frozen=True, kw_only=True)
class TeacherSettings:
    """A recipe's `[teacher]` table. Both are relative to the recipe file."""

    recipe: str | None = None  # trained first, in a folder of its name beside the output
    folder: str | None = None  # a joint model that is already trained


@dataclass(frozen=True)
class Teacher:
    folder: Path
    cache: Path

    def probabilities(self, documents: Sequence[Document], title: str) -> np.ndarray:
        """[words, WIDTH] for the documents' words, in the order of their `Passage`."""
        sizes = np.cumsum([len(document.text) for document in documents]) // _SHARD_CHARACTERS
        shards = np.split(np.arange(len(documents)), np.flatnonzero(np.diff(sizes)) + 1)
        bar = tqdm(shards, desc=f"teacher on {title}", leave=False, disable=None)
        return np.concatenate(
            [np.empty((0, WIDTH), np.float16), *(self._shard([documents[i] for i in s]) for s in bar)]
        )

    def _shard(self, documents: list[Document]) -> np.ndarray:
        passage = Passage(documents, pack_words=read_config(self.folder)["pack_words"])
        key = hashlib.sha256(repr((self._weights_digest, passage.forms, passage.windows.tolist())).encode())
        path = self.cache / f"{key.hexdigest()[:32]}.npy"
        if not path.exists():
            probabilities = self._engine.probabilities(passage)
            self.cache.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(f".{os.getpid()}.npy")
            np.save(partial, probabilities.astype(np.float16))
            os.replace(partial, path)
        return np.load(path)

    @cached_property
    def _weights_digest(self) -> str:
        with (self.folder / "model.safetensors").open("rb") as weights:
            return hashlib.file_digest(weights, "sha256").hexdigest()

    @cached_property
    def _engine(self) -> JointEngine:
        with torch.random.fork_rng():
            model, tokenizer = load_pretrained(self.folder, device=str(PartialState().device), workers=None)
        if has_bf16(model.device) and model.config.encoder_config:
            model.bfloat16()
        return JointEngine(TorchNetwork(model), tokenizer.word_encoder(), read_config(self.folder))


def load_text(recipe: Recipe, gold: Sequence[Source], data_dir: Path) -> list[Source]:
    """The `[[text]]` for the teacher to label, less any article that validation quotes."""
    tables = recipe.tables("text", DataSettings)
    if tables and "teacher" not in recipe.content:
        raise InputError(recipe.path, None, "[[text]] needs a [teacher] to label it")
    held_out = {source_document(document) for source in gold for document in source.validation}
    sources = [load_source(replace(table, validation_share=0.0, labels=[]), data_dir) for table in tables]
    return [
        replace(source, train=[replace(d, events=[]) for d in source.train if source_document(d) not in held_out])
        for source in sources
    ]


def prepare_teacher(recipe: Recipe, data_dir: Path, output: Path) -> Teacher | None:
    if "teacher" not in recipe.content:
        return None
    settings = recipe.table("teacher", TeacherSettings)
    if (settings.recipe is None) == (settings.folder is None):
        raise InputError(recipe.path, None, "[teacher]: give either 'recipe' or 'folder'")
    beside = output.resolve().parent
    if settings.recipe:
        folder = beside / Path(settings.recipe).stem
        if folder == output.resolve():
            raise InputError(recipe.path, None, f"[teacher]: it trains in {folder}, so give another folder with -o")
        train(recipe.path.parent / settings.recipe, data=data_dir, output=folder)
    else:
        folder = recipe.path.parent / str(settings.folder)
    if read_config(folder)["model_type"] != "evtemp-joint":
        raise InputError(folder, None, "a teacher must be a joint model")
    return Teacher(folder, beside / f"{folder.name}-probabilities")
