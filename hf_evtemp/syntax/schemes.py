"""Give a model the kind of tree that it was trained on."""

from collections.abc import Sequence
from dataclasses import replace

from ..errors import EvtempError
from .mentions import locate
from .sentence import ROOT, ParsedMention, ParsedSentence, Parser, Scheme, Span

_UD_RELATIONS = {
    "acomp": "xcomp",
    "agent": "obl:agent",
    "attr": "obj",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "npadvmod": "obl:unmarked",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "pcomp": "advcl",
    "pobj": "obl",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prep": "obl",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
}
_NOMINALS = ("NOUN", "PROPN", "PRON", "NUM")


def in_scheme(parser: Parser, scheme: str) -> Parser:
    if parser.scheme == scheme:
        return parser
    if scheme == "ud":
        return _UdParser(parser)
    raise EvtempError(f"the model was trained on {scheme} trees, and this parser gives {parser.scheme}: use spacy")


class _UdParser:
    scheme: Scheme = "ud"

    def __init__(self, parser: Parser) -> None:
        self._parser = parser

    def parse(self, texts: Sequence[str], mentions: Sequence[Sequence[Span]]) -> list[list[ParsedMention]]:
        results = []
        for parsed, spans in zip(self._parser.parse(texts, mentions), mentions, strict=True):
            trees = {sentence: spacy_to_ud(sentence) for sentence in {mention.sentence for mention in parsed}}
            results.append([locate(trees[m.sentence], span) for m, span in zip(parsed, spans, strict=True)])
        return results


def spacy_to_ud(sentence: ParsedSentence) -> ParsedSentence:
    """A tree in spaCy's English scheme, with UD's heads for prepositions, copulas and conjuncts.

    Names and the finer relations stay as spaCy has them, so this is near UD and not exact.
    """
    heads, relations, tags = list(sentence.heads), list(sentence.relations), sentence.upos
    words = range(len(sentence))

    def child(head: int, *among: str) -> int | None:
        return next((word for word in words if heads[word] == head and relations[word] in among), None)

    def promote(content: int, function_word: int, relation: str) -> None:
        heads[content], relations[content] = heads[function_word], relations[function_word]
        heads[:] = [content if head == function_word else head for head in heads]
        heads[function_word], relations[function_word] = content, relation

    for word in words:
        if tags[word] == "AUX" and (predicate := child(word, "attr", "acomp")) is not None:
            if child(word, "expl") is None:  # in "there is", UD too keeps the verb as the head
                promote(predicate, word, "cop")
            else:
                relations[predicate] = "nsubj"
    for word in sorted(words, key=lambda word: -len(sentence.governors(word))):  # "out of town": "of" first
        if (content := child(word, "pobj", "pcomp")) is not None:
            clause = tags[content] in ("VERB", "AUX")
            promote(content, word, "mark" if clause else "case")
            if relations[content] == "prep":
                under_noun = heads[content] != ROOT and tags[heads[content]] in _NOMINALS
                relations[content] = (("obl", "nmod"), ("advcl", "acl"))[clause][under_noun]
    for word in words:
        if relations[word] == "aux" and tags[word] == "PART":  # the "to" of an infinitive
            relations[word] = "mark"
        elif relations[word] == "cc":
            conjuncts = (other for other in words[word:] if heads[other] == heads[word] and relations[other] == "conj")
            heads[word] = next(conjuncts, heads[word])
    for word in words:  # spaCy chains conjuncts, and UD hangs them all under the first
        while relations[word] == "conj" and relations[heads[word]] == "conj":
            heads[word] = heads[heads[word]]
    return replace(sentence, heads=tuple(heads), relations=tuple(_UD_RELATIONS.get(r, r) for r in relations))
