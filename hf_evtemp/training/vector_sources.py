"""Word vectors for the BiLSTM-CRF: read from a file, trained on text, or drawn from an encoder."""

import hashlib
import logging
import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from ..corpora import CORPORA
from ..errors import EvtempError, InputError, require
from ..models.words import normalize_word
from ..tagging.passage import Passage
from .data import DataSettings, load_source
from .encoder_vectors import encode_words
from .vectors import VectorSettings, WordVectors, load_vectors

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class VectorSource(VectorSettings):
    """A `[vectors]` table: a file's `path`, a spaCy `package`, a method to `train`, or an `encoder`."""

    name: str = ""  # of its row in a table
    standardize: bool = False  # centre the vectors, and scale their components to a spread of 0.5
    size: int = 100  # of vectors that are trained or drawn from an encoder

    train: Literal["word2vec", "fasttext"] | None = None  # skip-gram, with gensim
    text: list[str] = field(default_factory=list)  # corpus names, or paths in the data folder
    epochs: int = 10
    window: int = 5
    min_count: int = 2

    encoder: str | None = None  # a Hub id or a folder
    revision: str | None = None

    def __post_init__(self) -> None:
        if sum(source is not None for source in (self.path, self.package, self.train, self.encoder)) != 1:
            raise ValueError("give one of 'path', 'package', 'train' and 'encoder'")
        if self.path is not None or self.package is not None:
            super().__post_init__()
        if bool(self.train) != bool(self.text):
            raise ValueError("'train' goes with the 'text' to train on")
        if min(self.size, self.epochs, self.window, self.min_count) < 1:
            raise ValueError("'size', 'epochs', 'window' and 'min_count' must be above 0")

    @property
    def title(self) -> str:
        return self.name or str(self.path or self.package or self.train or self.encoder)

    def check(self, data_dir: Path) -> None:
        """So that a missing file stops a long comparison at its start."""
        for name in filter(None, [self.path, *(name for name in self.text if name not in CORPORA)]):
            if not (data_dir / name).exists():
                raise InputError(data_dir / name, None, "no such file for the word vectors")


def make_vectors(
    source: VectorSource,
    words: Sequence[str],
    data_dir: Path,
    *,
    cache: Path,
    others: Sequence[str] = (),
    common: int = 0,
) -> WordVectors:
    """The vectors that the source has for the training `words`, then for `others`, then for its `common` words.

    `others` are only looked up: no scale or projection is fitted to them. Vectors that are made here are of
    lower-case words. The result is kept in the `cache` folder.
    """
    key = hashlib.sha256(ascii((source, words, others, common)).encode()).hexdigest()[:16]
    path = cache / f"vectors-{key}.npz"
    if not path.exists():
        logger.info("preparing word vectors: %s", source.title)
        found, matrix = _make(source, words, others, data_dir, common)
        cache.mkdir(parents=True, exist_ok=True)
        np.savez(
            path.with_suffix(".partial.npz"), words=np.frombuffer("\n".join(found).encode(), np.uint8), matrix=matrix
        )
        os.replace(path.with_suffix(".partial.npz"), path)
    with np.load(path) as saved:
        return WordVectors(saved["words"].tobytes().decode().split("\n"), saved["matrix"])


def _make(
    source: VectorSource, words: Sequence[str], others: Sequence[str], data_dir: Path, common: int
) -> WordVectors:
    if source.train or source.encoder:
        words, others = [word.lower() for word in words], [word.lower() for word in others]
    wanted, training = list(dict.fromkeys([*words, *others])), set(words)
    if source.train:
        found, matrix = _train(source, wanted, data_dir, common)
    elif source.encoder:
        found, matrix = wanted, encode_words(wanted, source.encoder, revision=source.revision)
    else:
        found, matrix = load_vectors(source, wanted, data_dir, common=common)
    kept = [index for index, word in enumerate(found) if "\n" not in word]  # spaCy has vectors for white space
    found, matrix = [found[index] for index in kept], matrix[kept]
    fitted = np.array([word in training for word in found], bool)
    if not fitted.any():
        raise EvtempError(f"the vectors {source.title} cover no word of the training data")
    if source.encoder:
        if source.size > (most := min(int(fitted.sum()), matrix.shape[1])):
            raise EvtempError(f"cannot draw {source.size} dimensions from {source.encoder} for this data, only {most}")
        projection = require("sklearn.decomposition", "research").PCA(source.size, svd_solver="covariance_eigh")
        matrix = projection.fit(matrix[fitted]).transform(matrix)
    if source.standardize:
        matrix = matrix - matrix[fitted].mean(0)
        matrix *= 0.5 / matrix[fitted].std()
    return WordVectors(found, matrix.astype(np.float32))


def _train(source: VectorSource, words: Sequence[str], data_dir: Path, common: int) -> WordVectors:
    models = require("gensim.models", "research")
    sentences = []
    for name in source.text:
        text = (
            DataSettings(corpus=name, validation_share=0)
            if name in CORPORA
            else DataSettings(path=name, validation_share=0)
        )
        passage = Passage(load_source(text, data_dir).train, pack_words=0)
        spelling = {form: normalize_word(form).lower() for form in set(passage.forms)}
        forms = [spelling[form] for form in passage.forms]
        sentences += [forms[start:end] for _, _, start, end in passage.windows.tolist()]
    # One worker and a fixed hash give the same vectors in every run.
    options = {"sg": 1, "workers": 1, "seed": 1, "hashfxn": lambda word: zlib.crc32(word.encode())}
    options |= {"vector_size": source.size, "window": source.window, "min_count": source.min_count}
    model = models.FastText(bucket=300_000, **options) if source.train == "fasttext" else models.Word2Vec(**options)
    model.build_vocab(sentences)
    if not len(model.wv):
        raise EvtempError(f"no word occurs {source.min_count} times in {', '.join(source.text)}")
    model.train(sentences, total_examples=len(sentences), epochs=source.epochs)
    # fastText has a vector for any word, from its character n-grams.
    found = [word for word in dict.fromkeys([*words, *model.wv.index_to_key[:common]]) if word in model.wv]
    return WordVectors(found, np.array([model.wv[word] for word in found], np.float32))
