"""The runs behind a comparison of word vectors. Each is kept once it is done, so that a stopped one resumes."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from accelerate.utils import set_seed

from ..document import Document, Event
from ..formats.writing import open_output
from .bilstm_crf_setup import ModelSettings, count_words, prepare
from .corpus_counts import out_of_vocabulary
from .data import Source, digest
from .keys import work_key
from .loop import TrainingSettings, fit
from .vector_sources import VectorSource, make_vectors

logger = logging.getLogger(__name__)


class Result(NamedTuple):
    predicted: list[Document]  # for the test documents
    facts: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Runs:
    model: ModelSettings
    training: TrainingSettings
    sources: Sequence[Source]
    splits: Mapping[str, list[Document]]  # train, validation and test
    data_dir: Path
    work: Path

    def network(self, source: VectorSource, seed: int) -> Result:
        training = replace(self.training, seed=seed)
        return self.kept((self.model, training, source), lambda key: self._train(source, training, key))

    def kept(self, settings: object, compute: Callable[[str], Result]) -> Result:
        """The result for these settings and this data: read back, or else computed from the key that names them."""
        data = [(source.settings, source.describe()) for source in self.sources], digest(self.splits["test"])
        key = work_key(ascii((settings, data)), length=16)
        path = self.work / f"result-{key}.json"
        if not path.exists():
            predicted, facts = compute(key)
            events = [[event.to_dict() for event in document.events] for document in predicted]
            with open_output(path) as stream:
                json.dump({"facts": facts, "events": events}, stream)
        saved = json.loads(path.read_bytes())
        documents = [
            replace(document, events=[Event.from_dict(event, document.text) for event in events])
            for document, events in zip(self.splits["test"], saved["events"], strict=True)
        ]
        return Result(documents, saved["facts"])

    @cached_property
    def _words(self) -> dict[str, Counter[str]]:
        return {name: count_words(documents) for name, documents in self.splits.items()}

    def _train(self, source: VectorSource, training: TrainingSettings, key: str) -> Result:
        # The held-out words are looked up as they would be in the whole file. Their vectors learn nothing.
        train, validation, test = ([word for word, _ in self._words[name].most_common()] for name in self.splits)
        vectors = make_vectors(source, train, self.data_dir, cache=self.work, others=validation + test)
        logger.info("training with %s, seed %d", source.name, training.seed)
        set_seed(training.seed)
        _, tokenizer, tagger, task = prepare(self.model, vectors, self.sources)
        checkpoint = self.work / f"state-{key}.pt"
        history = fit(task, training, checkpoint=checkpoint, fingerprint=key)
        best = max(history, key=lambda epoch: epoch["score"])
        facts = {
            "seed": training.seed,
            "epochs": len(history),
            "best_epoch": best["epoch"],
            "validation_score": best["score"],
            "dimensions": vectors.matrix.shape[1],
            "out_of_vocabulary": {n: out_of_vocabulary(w, tokenizer.features.ids) for n, w in self._words.items()},
        }
        return Result(list(tagger.pipe(self.splits["test"])), facts)
