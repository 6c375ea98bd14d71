"""Make an untrained BiLSTM-CRF, its tokenizer and its training task."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

import numpy as np
import torch

from ..document import Document
from ..errors import EvtempError
from ..models.configuration_bilstm_crf import BiLstmCrfConfig
from ..models.modeling_bilstm_crf import BiLstmCrfModel
from ..models.tokenization_bilstm_crf import BiLstmCrfTokenizer
from ..models.word_features import PAD, UNKNOWN, endings
from ..models.words import normalize_word, split_words
from ..tagging.bilstm_crf import BiLstmCrfEngine
from ..tagging.passage import Passage
from ..tagging.tagger import Tagger
from .bilstm_crf_examples import Sentence, SentenceCollator, make_sentences
from .data import Source, languages
from .loop import Task
from .validation import validate
from .vectors import WordVectors

_WORDS_FOR_AN_ENDING = 5
_NOT_IN_CONFIG = ("vocabulary_size", "endings", "unknown_rate")


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """The `[model]` table of a BiLSTM-CRF recipe. The defaults are the paper's."""

    hidden_size: int = 100
    num_hidden_layers: int = 2
    character_size: int = 30
    character_filters: int = 30
    character_width: int = 3
    dropout: float = 0.5
    recurrent_dropout: float = 0.5
    freeze_vectors: bool = True
    decoding: Literal["viterbi", "marginals"] = "viterbi"
    vocabulary_size: int = 200_000  # the most words that a saved model keeps
    endings: int = 0  # an unseen word takes the mean vector of the words that end like it; keep this many endings
    unknown_rate: float = 0.0  # of training words, read as if they were unseen

    def __post_init__(self) -> None:
        sizes = (self.hidden_size, self.num_hidden_layers, self.vocabulary_size)
        if min(*sizes, self.character_size, self.character_filters, self.character_width) < 1 or self.endings < 0:
            raise ValueError("sizes must be above 0")
        if not all(0 <= rate < 1 for rate in (self.dropout, self.recurrent_dropout, self.unknown_rate)):
            raise ValueError("'dropout', 'recurrent_dropout' and 'unknown_rate' must be from 0 to below 1")


class Setup(NamedTuple):
    model: BiLstmCrfModel
    tokenizer: BiLstmCrfTokenizer
    tagger: Tagger
    task: Task[Sentence]


def count_words(documents: Iterable[Document]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for form, count in Counter(form for document in documents for form in split_words(document.text).forms).items():
        counts[normalize_word(form)] += count
    return counts


def learnt_outputs(sources: Sequence[Source]) -> list[str]:
    outputs = [name for name in ("extent", "class") if any(name in source.outputs() for source in sources)]
    if "extent" not in outputs:
        raise EvtempError("the BiLSTM-CRF needs [[data]] that marks every event's extent")
    return outputs


def prepare(
    settings: ModelSettings, vectors: WordVectors, gold: Sequence[Source], taught: Sequence[Source] = ()
) -> Setup:
    """The model learns from all the sources, and is validated on the `gold` ones."""
    sources = [*gold, *taught]
    words, matrix = _vocabulary(vectors, settings)
    letters = Counter(letter for source in sources for document in source.train for letter in document.text)
    # Rare characters train the id that unseen ones get.
    common = [letter for letter, count in letters.items() if count > 2]
    spaces = set(common) & set(" \t\r\n")  # in no word, but the checkpoints of 0.1.0 have rows for them
    alphabet = "".join(sorted({new for old in common for new in normalize_word(old)} | spaces | {"'"}))
    tokenizer = BiLstmCrfTokenizer(words=words, alphabet=alphabet)
    config = BiLstmCrfConfig(
        languages=languages(gold),
        outputs=learnt_outputs(sources),
        vocab_size=len(words),
        embedding_size=matrix.shape[1],
        alphabet_size=len(alphabet) + 2,
        **{name: value for name, value in asdict(settings).items() if name not in _NOT_IN_CONFIG},
    )
    model = BiLstmCrfModel(config)
    with torch.no_grad():
        model.vectors.weight.copy_(torch.from_numpy(matrix))

    sentences = []
    for source in sources:
        passage, heads = Passage(source.train, pack_words=0), source.settings.labels
        sentences += make_sentences(
            passage, heads, tokenizer.features, classes=config.tag_classes, weight=source.settings.weight
        )
    tagger = Tagger(BiLstmCrfEngine(model, tokenizer.features), config.to_dict())
    task = Task(
        model=model,
        examples=sentences,
        lengths=[len(sentence.rows) for sentence in sentences],
        collate=SentenceCollator(unknown_rate=settings.unknown_rate),
        validate=lambda: validate(tagger, gold),
    )
    return Setup(model, tokenizer, tagger, task)


def _vocabulary(vectors: WordVectors, settings: ModelSettings) -> WordVectors:
    """Padding and the unknown word, both zero; the first words; the commonest endings."""
    usable = [row for row, word in enumerate(vectors.words) if word not in (PAD, UNKNOWN)]
    table = {vectors.words[row]: vectors.matrix[row] for row in usable[: settings.vocabulary_size]}
    rows_of = defaultdict(list)
    for row in usable if settings.endings else ():
        for ending in endings(vectors.words[row]):
            rows_of[ending].append(row)
    for ending, rows in sorted(rows_of.items(), key=lambda item: -len(item[1]))[: settings.endings]:
        if len(rows) >= _WORDS_FOR_AN_ENDING:
            table[ending] = vectors.matrix[rows].mean(0)
    zero = np.zeros_like(vectors.matrix[0])
    return WordVectors([PAD, UNKNOWN, *table], np.array([zero, zero, *table.values()]))
