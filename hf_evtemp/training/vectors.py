"""Pretrained word vectors, from a file that gensim reads or from a spaCy package."""

import struct
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

import numpy as np

from ..errors import EvtempError, InputError, require

_SPACY_PIPES = ("tok2vec", "tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer", "ner")


@dataclass(frozen=True, kw_only=True)
class VectorSettings:
    """A recipe's `[vectors]` table: a spaCy `package`, or the `path` of a file, which may be gzipped."""

    package: str | None = None
    path: str | None = None  # relative to the data folder
    # "word2vec" is text under a line of sizes, as in fastText's .vec; "fasttext" is its .bin, with subwords.
    format: Literal["word2vec", "word2vec-binary", "glove", "fasttext"] | None = None

    def __post_init__(self) -> None:
        if (self.package is None) == (self.path is None):
            raise ValueError("give either 'package' or 'path'")
        if (self.path is None) != (self.format is None):
            raise ValueError("a 'path' goes with a 'format': word2vec, word2vec-binary, glove or fasttext")


class WordVectors(NamedTuple):
    words: list[str]
    matrix: np.ndarray  # [words, size], float32


class _Table(NamedTuple):
    ranked: Iterable[str]  # its own words, commonest first
    vectors: Any  # `in` and `[]` by word
    compose: Callable[[str], np.ndarray] | None = None  # a vector for any word, from its subwords


def load_vectors(settings: VectorSettings, words: Iterable[str], data_dir: Path, *, common: int = 0) -> WordVectors:
    """The vectors of `words`, in their order, and then of the source's first `common` words.

    A word that the source lacks takes the vector of its lower-case or capitalised form, or else fastText's
    subword vector. Failing those it is left out. word2vec and GloVe files are never held in memory whole.
    """
    wanted = list(dict.fromkeys(words))
    if settings.package:
        table = _read_package(settings.package)
    else:
        spellings = {spelling for word in wanted for spelling in _spellings(word)}
        table = _read_file(data_dir / str(settings.path), str(settings.format), spellings, common)
    found = {}
    for word in [*wanted, *islice(table.ranked, common)]:
        known = next((spelling for spelling in _spellings(word) if spelling in table.vectors), None)
        if known is not None:
            found[word] = table.vectors[known]
        elif table.compose:
            found[word] = table.compose(word)
    if not found:
        raise EvtempError(f"{settings.package or settings.path} has no vector for any word of the data")
    return WordVectors(list(found), np.array(list(found.values()), np.float32))


def _spellings(word: str) -> tuple[str, ...]:
    return word, word.lower(), word.capitalize()


def _read_package(package: str) -> _Table:
    try:
        vocab = require("spacy", "spacy").load(package, exclude=_SPACY_PIPES).vocab
    except OSError:
        raise EvtempError(f"spaCy has no package {package!r}: run `python -m spacy download {package}`") from None
    rows = {vocab.strings[key]: vocab.vectors.data[row] for key, row in vocab.vectors.key2row.items()}
    return _Table(rows, rows)


def _read_file(path: Path, format: str, wanted: Set[str], common: int) -> _Table:
    gensim = require("gensim", "research")
    if not path.is_file():
        raise InputError(path, None, "no such file of word vectors")
    try:
        if format == "fasttext":
            model = gensim.models.fasttext.load_facebook_vectors(str(path))
            known = {word: model.vectors[row] for word, row in model.key_to_index.items()}
            return _Table(known, known, model.get_vector if model.bucket else None)
        if format == "word2vec-binary":
            vectors = _read_binary(gensim, path, wanted, common)
        else:
            vectors = _read_text(gensim, path, wanted, common, header=format == "word2vec")
    except (ValueError, EOFError, OSError, NotImplementedError, AssertionError, struct.error) as error:
        raise InputError(path, None, f"not {format} vectors: {str(error).splitlines()[0][:100]}") from None
    return _Table(vectors, vectors)


def _read_binary(gensim: Any, path: Path, wanted: Set[str], common: int) -> dict[str, np.ndarray]:
    kept: dict[str, np.ndarray] = {}

    class Sieve(gensim.models.KeyedVectors):
        """Takes the rows as gensim reads them, in place of its matrix: 3.6 GB for the Google News vectors."""

        def __init__(self, vector_size: int, count: int, dtype: type) -> None:
            super().__init__(vector_size)

        def add_vector(self, key: str, vector: np.ndarray) -> int:
            if key in wanted or len(kept) < common:
                kept.setdefault(key, vector.copy())
            return 0

        def set_vecattr(self, *_: object) -> None:
            """The ranks that gensim records are not needed."""

    Sieve.load_word2vec_format(str(path), binary=True, unicode_errors="replace")
    return kept


def _read_text(gensim: Any, path: Path, wanted: Set[str], common: int, *, header: bool) -> dict[str, np.ndarray]:
    """gensim gets the wanted lines alone, since parsing the numbers is what takes the time."""
    openings = {word.encode(errors="replace") for word in wanted}
    with gensim.utils.open(str(path), "rb") as lines:
        first = lines.readline().split()
        if header != (len(first) == 2 and all(field.isdigit() for field in first)):
            raise ValueError(f"its first line {'does not give' if header else 'gives'} the number of words and size")
        size = int(first[1]) if header else len(first) - 1
        if not header:
            lines.seek(0)
        chosen = [line for rank, line in enumerate(lines) if rank < common or line[: line.find(b" ")] in openings]
    # A few of GloVe's words hold spaces. No word of ours does, and gensim would read them as numbers.
    chosen = [line for line in chosen if 0 < line.rstrip().count(b" ") <= size]
    with TemporaryDirectory() as folder:
        extract = Path(folder, "vectors.txt")
        extract.write_bytes(b"".join([b"%d %d\n" % (len(chosen), size), *chosen]))
        model = gensim.models.KeyedVectors.load_word2vec_format(str(extract), unicode_errors="replace")
    return {word: model.vectors[row] for word, row in model.key_to_index.items()}
