"""spaCy as a parser."""

from collections.abc import Sequence

from ..errors import EvtempError, require
from .sentence import ROOT
from .text_parser import TextParser, Tree, Word, Words


def small_package(lang: str) -> str:
    """The name of spaCy's small pipeline for a language."""
    return f"{lang}_core_{'web' if lang in ('en', 'zh') else 'news'}_sm"


class SpacyParser(TextParser):
    """An installed spaCy pipeline, or the folder of one."""

    def __init__(self, package: str, *, lang: str) -> None:
        self._spacy = require("spacy", "spacy")
        try:
            self._nlp = self._spacy.load(package, exclude=["ner", "lemmatizer"])
        except OSError as error:
            message = f"spaCy has no pipeline '{package}': run `python -m spacy download {package}`"
            raise EvtempError(message) from error
        if self._nlp.lang != lang:
            raise EvtempError(f"the spaCy pipeline '{package}' is for '{self._nlp.lang}', not '{lang}'")
        if not self._nlp.has_pipe("parser"):
            raise EvtempError(f"the spaCy pipeline '{package}' has no dependency parser")
        # Most of spaCy's languages other than English are trained on UD, whose `obl` gives them away.
        self.scheme = "ud" if "obl" in self._nlp.get_pipe("parser").labels else "spacy"
        # Splitting without the parser is what spares the sentences that hold no mention.
        trained = "senter" in self._nlp.component_names
        self._splitter = self._nlp.get_pipe("senter") if trained else self._nlp.create_pipe("sentencizer")

    def split(self, passages: Sequence[str]) -> list[list[Words]]:
        return [
            [tuple(Word(t.text, (t.idx, t.idx + len(t))) for t in sentence) for sentence in document.sents]
            for document in self._splitter.pipe(map(self._nlp.make_doc, passages))
        ]

    def analyse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        documents = (
            # Fixed sentence starts keep the parser from splitting further, so each result is one tree.
            self._spacy.tokens.Doc(self._nlp.vocab, words=list(words), sent_starts=[i == 0 for i in range(len(words))])
            for words in sentences
        )
        return [
            Tree(
                heads=tuple(ROOT if token.head.i == token.i else token.head.i for token in document),
                relations=tuple("root" if token.head.i == token.i else token.dep_ for token in document),
                upos=tuple(token.pos_ for token in document),
            )
            for document in self._nlp.pipe(documents, batch_size=128)
        ]
