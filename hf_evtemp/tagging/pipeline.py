"""`pipeline("event-tagging")`: the `Tagger` of `hf_evtemp.load`, as a transformers pipeline."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

import torch
from transformers import Pipeline
from transformers.pipelines.pt_utils import KeyDataset

from ..document import Document
from ..formats.dataset import to_documents
from ..models.pushing import PrivatePushMixin
from .loading import tagger_for
from .tagger import Tagger

TASK = "event-tagging"

Events = list[dict[str, Any]]

_READING = {"text_column", "is_split_into_words"}
# pipeline() hands on its own options. The tagger chooses its own batches, cuts nothing, and gives whole events.
_WITHOUT_EFFECT = {"batch_size", "num_workers", "local_files_only", "padding", "truncation", "aggregation_strategy"}


class _Saving(Pipeline):
    def save_pretrained(self, save_directory: str | PathLike[str], **options: Any) -> None:  # type: ignore[override]
        """Without the `custom_pipelines` entry, which would make every later `pipeline()` ask for trust."""
        for part in filter(None, (self.model, self.tokenizer)):
            part.save_pretrained(save_directory, **options)


class EventTaggingPipeline(PrivatePushMixin, _Saving):  # type: ignore[misc]
    """Gives each text's events as a list of plain dicts, with offsets into that text."""

    _load_tokenizer: Any = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]

    def __init__(self, *args: Any, parser: str | None = None, **options: Any) -> None:
        """`parser` replaces the parser of a model that reads syntax."""
        super().__init__(*args, **options)
        self._parser = parser
        self._weights: object = self._describe_weights()
        self._tagger = tagger_for(self.model, self.tokenizer, parser=parser)

    def __getstate__(self) -> dict[str, Any]:
        """`Dataset.map` pickles its function, for its cache's key and its processes. A copy makes its own tagger."""
        return vars(self) | {"_weights": None, "_tagger": None}

    @property
    def tagger(self) -> Tagger:
        """For the weights as they are now: an engine may hold a copy, and the model may have been trained since."""
        if self.model.training:
            self.model.eval()
        if (weights := self._describe_weights()) != self._weights:
            self._weights, self._tagger = weights, tagger_for(self.model, self.tokenizer, parser=self._parser)
        return self._tagger

    def __call__(self, inputs: Any, **options: Any) -> Events | list[Events] | Iterator[Events]:  # type: ignore[override]
        """One text or record gives its events, and a list gives a list of those. Anything else streams lazily.

        `text_column` names a record's text. With `is_split_into_words`, each text is a list of words, and offsets
        are into those joined by spaces. Other options, such as `given_spans`, are those of `Tagger.pipe`.
        """
        if isinstance(inputs, Mapping) and any(hasattr(split, "column_names") for split in inputs.values()):
            raise TypeError(f"give one split of the dataset: {', '.join(map(str, inputs))}")
        reading, running, _ = self._sanitize_parameters(**options)
        reading, running = self._preprocess_params | reading, self._forward_params | running
        listed = isinstance(inputs, list | tuple)
        single = isinstance(inputs, str | bytes | Mapping | Document | None) or (
            reading.get("is_split_into_words") and listed and bool(inputs) and isinstance(inputs[0], str)
        )
        items = (self.preprocess(item, **reading) for item in ([inputs] if single else _items(inputs, **reading)))
        results = map(self.postprocess, self._forward(items, **running))
        return next(results) if single else list(results) if listed else results

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        reading = {name: options.pop(name) for name in _READING if name in options}
        return reading, {name: value for name, value in options.items() if name not in _WITHOUT_EFFECT}, {}

    def preprocess(self, input_: Any, *, text_column: str = "text", is_split_into_words: bool = False) -> Any:  # type: ignore[override]
        if isinstance(input_, Mapping) and text_column != "text":
            input_ = {**input_, "text": input_[text_column]}
        if not is_split_into_words or input_ is None:
            return input_
        if isinstance(input_, Mapping):
            return {**input_, "text": self.preprocess(input_["text"], is_split_into_words=True)}
        return input_ if isinstance(input_, str) else " ".join(input_)

    def _forward(self, input_tensors: Iterable[Any], **options: Any) -> Iterator[Document]:  # type: ignore[override]
        """Takes the whole stream, so that the tagger can batch windows of like length from many texts."""
        return self.tagger.pipe(input_tensors, **options)

    def postprocess(self, model_outputs: Document) -> Events:  # type: ignore[override]
        return [event.to_dict() for event in model_outputs.events]

    def _describe_weights(self) -> object:
        """A fused optimizer leaves the versions as they were, but any step of training moves some bias."""
        weights = list(self.model.parameters())
        with torch.no_grad():
            biases = torch.cat([weight for weight in weights if weight.dim() == 1]).float().cpu().numpy().tobytes()
        return [(weight._version, weight.data_ptr()) for weight in weights], biases


def _items(inputs: Any, *, text_column: str = "text", is_split_into_words: bool = False) -> Iterable[Any]:
    rows: Any = inputs.dataset if isinstance(inputs, KeyDataset) else None
    if hasattr(rows, "column_names"):
        return rows.with_format(None)[inputs.key]  # a column reads far faster than its rows do one by one
    if hasattr(inputs, "column_names"):  # 🤗 Datasets
        return inputs.with_format(None) if is_split_into_words else to_documents(inputs, text_column=text_column)
    if hasattr(inputs, "columns"):  # iterating a data frame gives its column names
        return inputs.to_dict("records")
    return inputs
