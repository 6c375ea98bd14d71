"""The words that a status classifier reads, after Dai, Yao and Huang (IJCNLP 2017).

Both contexts leave punctuation out unless asked, as the two inputs in the paper's figure 2 do.
"""

from collections.abc import Collection, Sequence
from typing import Any

from ..models.chain_words import Context
from .sentence import ROOT, ParsedMention, ParsedSentence

# Without their subtypes, so that `aux` covers UD's `aux:pass`.
TENSE_RELATIONS = frozenset({"aux", "auxpass", "cop"})


def dependency_chain(
    sentence: ParsedSentence,
    target: int,
    *,
    max_depth: int | None = None,
    extra_relations: Collection[str] = (),
    punctuation: bool = False,
) -> list[int]:
    """The indices of a target word's dependency chain, in text order (the paper's section 3).

    The chain is the target, all its governors and dependents, direct or not, and then the auxiliaries and
    copulas of all those. `max_depth` keeps only the dependents within that many arcs of the target.
    Dependents by `extra_relations` join as the auxiliaries do.
    """
    if max_depth is not None and max_depth < 0:
        raise ValueError(f"max_depth must be 0 or more, not {max_depth}")
    chain = {target, *sentence.governors(target)}
    level = {target}
    for _ in range(len(sentence) if max_depth is None else max_depth):
        level = {word for word, head in enumerate(sentence.heads) if head in level}
        if not level:
            break
        chain |= {word for word in level if punctuation or not sentence.is_punctuation(word)}
    joining = TENSE_RELATIONS.union(extra_relations)
    auxiliaries = {
        word
        for word, (head, relation) in enumerate(zip(sentence.heads, sentence.relations, strict=True))
        if head in chain and (relation in joining or relation.partition(":")[0] in joining)
    }
    return sorted(chain | auxiliaries)


def word_window(sentence: ParsedSentence, target: int, *, size: int = 7, punctuation: bool = False) -> list[int]:
    """The indices of a target word and of up to `size` words on each side of it, within its sentence."""
    if size < 0:
        raise ValueError(f"size must be 0 or more, not {size}")
    words = [i for i in range(len(sentence)) if i == target or punctuation or not sentence.is_punctuation(i)]
    position = words.index(target)
    return words[max(position - size, 0) : position + size + 1]


def select_words(mention: ParsedMention, settings: Any) -> list[int]:
    """The indices of the words that a model reads. `settings` are its config, or a recipe's settings for it."""
    if settings.context == "chain":
        return dependency_chain(*mention, max_depth=settings.max_depth, extra_relations=settings.extra_relations)
    if settings.context == "window":
        return word_window(*mention, size=settings.window_size)
    return list(range(len(mention.sentence)))


def read_context(mention: ParsedMention, chosen: Sequence[int]) -> Context:
    """The chosen words, each under its nearest governor among them."""
    sentence = mention.sentence
    positions = {word: position for position, word in enumerate(chosen)} | {ROOT: ROOT}
    heads = []
    for word in chosen:
        head = sentence.heads[word]
        while head not in positions:
            head = sentence.heads[head]
        heads.append(positions[head])
    words, relations, tags = (
        tuple(values[word] for word in chosen) for values in (sentence.words, sentence.relations, sentence.upos)
    )
    return Context(words, positions[mention.head], tuple(heads), relations, tags)
