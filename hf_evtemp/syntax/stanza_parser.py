"""Stanza as a parser: the models in a folder, or its official ones."""

from collections.abc import Sequence
from pathlib import Path
from pickle import UnpicklingError

import requests
import stanza
from huggingface_hub import is_offline_mode
from stanza.models.common.doc import Word as StanzaWord
from stanza.resources import common as resources

from ..errors import EvtempError
from .passages import MAX_PASSAGE_CHARS
from .stanza_decoding import shortcut_decoding
from .text_parser import TextParser, Tree, Word, Words

PROCESSORS = "tokenize,pos,lemma,depparse"  # Stanza adds `mwt` for the languages that need it
# The character model pads every word of a batch to the longest, which one long URL would make huge.
MAX_WORD_CHARS = 50
CONNECT_TIMEOUT_SECONDS = 3


class ModelsMissingError(EvtempError):
    """A folder lacks some of a language's Stanza models."""


class StanzaParser(TextParser):
    """The models for `lang` in a folder laid out as Stanza's own, with a `resources.json`. Offline.

    Stanza reads every checkpoint with `torch.load(weights_only=True)`, so a folder cannot run code.
    """

    scheme = "ud"

    def __init__(self, folder: Path, *, lang: str, device: str = "cpu") -> None:
        if not (folder / "resources.json").is_file():
            raise ModelsMissingError(f"{folder} is not a folder of Stanza models: it has no resources.json")
        try:
            self._pipeline = _load_pipeline(folder, lang, device)
        except FileNotFoundError as error:
            raise ModelsMissingError(f"{folder} lacks Stanza's models for the language '{lang}'") from error
        except UnpicklingError as error:
            raise EvtempError(f"a Stanza model in {folder} is damaged or holds more than weights") from error
        except (EOFError, OSError, RuntimeError, ValueError, KeyError) as error:
            raise EvtempError(f"cannot load the Stanza models in {folder}: {_first_line(error)}") from error

    @classmethod
    def official(cls, *, lang: str, device: str = "cpu") -> "StanzaParser":
        """Stanza's default models for a language, from its cache, and downloaded if they are not there."""
        folder = Path(resources.DEFAULT_MODEL_DIR)
        try:
            return cls(folder, lang=lang, device=device)
        except ModelsMissingError:
            _download(folder, lang)
        return cls(folder, lang=lang, device=device)

    def split(self, passages: Sequence[str]) -> list[list[Words]]:
        return [
            [tuple(Word(word.text, _span(word)) for word in sentence.words) for sentence in document.sentences]
            for document in self._pipeline.bulk_process(passages, processors="tokenize")
        ]

    def analyse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        document = stanza.Document(
            [[{"id": i, "text": w[:MAX_WORD_CHARS]} for i, w in enumerate(words, 1)] for words in sentences]
        )
        return [
            Tree(
                heads=tuple(word.head - 1 for word in sentence.words),
                relations=tuple(word.deprel for word in sentence.words),
                upos=tuple(word.upos for word in sentence.words),
            )
            for sentence in self._pipeline(document, processors="pos,lemma,depparse").sentences
        ]


def _load_pipeline(folder: Path, lang: str, device: str, *, download: bool = False) -> stanza.Pipeline:
    if lang not in resources.load_resources_json(str(folder)):
        raise FileNotFoundError(folder / lang)
    pipeline = stanza.Pipeline(
        lang,
        dir=str(folder),
        processors=PROCESSORS,
        download_method="reuse_resources" if download else None,
        device=device,
        logging_level="FATAL",
        # Past this length the tokenizer slides a window whose padding depends on the whole batch.
        tokenize_max_seqlen=MAX_PASSAGE_CHARS + 1,
        # Repairing doubled subjects and objects costs a quarter of the speed for 0.1 LAS or less.
        depparse_resolve_head_constraints=False,
    )
    for name in ("pos", "depparse"):
        # Stanza copies other weights into float32 layers, but takes word vectors as they are stored.
        pipeline.processors[name].trainer.model.float()
    shortcut_decoding(pipeline.processors["depparse"].trainer.model)
    return pipeline


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0] or type(error).__name__


def _span(word: StanzaWord) -> tuple[int, int]:
    """A word has offsets of its own unless its multi-word token is spelled otherwise (della: di, la)."""
    located = word.parent if word.start_char is None else word
    return located.start_char, located.end_char


def _download(folder: Path, lang: str) -> None:
    missing = f"Stanza's models for '{lang}' are not in {folder}"
    if is_offline_mode():
        raise EvtempError(f"{missing}, and HF_HUB_OFFLINE forbids downloading them")
    url = resources.DEFAULT_RESOURCES_URL
    try:
        # Stanza's own requests have no timeout, and would hang where packets are dropped.
        requests.head(url, timeout=CONNECT_TIMEOUT_SECONDS)
    except requests.RequestException as error:
        raise EvtempError(f"{missing}, and there is no connection to {url} to download them") from error
    try:
        resources.download_resources_json(str(folder), resources_url=url)
        known = lang in resources.load_resources_json(str(folder))
        if known:
            # `stanza.download` stumbles over a language whose lemmatizer is `identity`; a pipeline does not.
            _load_pipeline(folder, lang, "cpu", download=True)
    except (OSError, ValueError) as error:
        raise EvtempError(f"{missing}, and their download failed: {_first_line(error)}") from error
    if not known:
        raise EvtempError(f"Stanza has no official models for the language '{lang}'")
