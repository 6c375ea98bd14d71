"""The words that a status classifier reads, after Dai, Yao and Huang (IJCNLP 2017).

Both contexts leave punctuation out unless asked, as the two inputs in the paper's figure 2 do.
"""

from hf_evtemp.syntax.sentence import ParsedSentence

# Without their subtypes, so that `aux` covers UD's `aux:pass`.
TENSE_RELATIONS = frozenset({"aux", "auxpass", "cop"})


def dependency_chain(
    sentence: ParsedSentence, target: int, *, max_depth: int | None = None, punctuation: bool = False
) -> list[int]:
    """The indices of a target word's dependency chain, in text order (the paper's section 3).

    The chain is the target, all its governors and dependents, direct or not, and then the auxiliaries and
    copulas of all those. `max_depth` keeps only the dependents within that many arcs of the target.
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
    auxiliaries = {
        word
        for word, (head, relation) in enumerate(zip(sentence.heads, sentence.relations, strict=True))
        if head in chain and relation.partition(":")[0] in TENSE_RELATIONS
    }
    return sorted(chain | auxiliaries)


def word_window(sentence: ParsedSentence, target: int, *, size: int = 7, punctuation: bool = False) -> list[int]:
    """The indices of a target word and of up to `size` words on each side of it, within its sentence."""
    if size < 0:
        raise ValueError(f"size must be 0 or more, not {size}")
    words = [i for i in range(len(sentence)) if i == target or punctuation or not sentence.is_punctuation(i)]
    position = words.index(target)
    return words[max(position - size, 0) : position + size + 1]
