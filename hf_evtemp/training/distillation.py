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
from ..tagging.digest import weights_digest
from ..tagging.joint import JointEngine, torch_engine
from ..tagging.loading import read_config
from ..tagging.passage import Passage
from ..tagging.torch_network import load_pretrained
from .data import DataSettings, Source, load_source, source_document
from .earlier import earlier_model
from .precision import has_bf16
from .recipe import Recipe

_SHARD_CHARACTERS = 200_000  # a killed run loses at most one shard's work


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
        return weights_digest(self.folder)

    @cached_property
    def _engine(self) -> JointEngine:
        with torch.random.fork_rng():
            model, tokenizer = load_pretrained(self.folder, device=str(PartialState().device), workers=None)
        if has_bf16(model.device) and model.config.encoder_config:
            model.bfloat16()
        return torch_engine(model, tokenizer)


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
    folder = earlier_model(recipe, "teacher", data_dir, output)
    return Teacher(folder, output.resolve().parent / f"{folder.name}-probabilities") if folder else None
