"""What a chain model reads of one mention, and how it describes each word."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

_ENDINGS = ("ing", "ed", "en", "ly", "ion", "s")
SHAPES = tuple(f"<{shape}>" for shape in ("word", "number", "symbol", "name", *(f"-{e}" for e in _ENDINGS)))


class Context(NamedTuple):
    """A mention's chain, window or sentence. All but `target` have an entry for each word."""

    words: tuple[str, ...]
    target: int
    heads: tuple[int, ...]  # of the nearest governor among `words`, or -1
    relations: tuple[str, ...]
    tags: tuple[str, ...]


@lru_cache(maxsize=50_000)
def word_shape(word: str) -> str:
    """The one of `SHAPES` that stands for a word outside the vocabulary. Its ending may still show tense."""
    if any(map(str.isdigit, word)):
        return "<number>"
    if not any(map(str.isalpha, word)):
        return "<symbol>"
    ending = next((ending for ending in _ENDINGS if word.lower().endswith(ending) and len(word) > 3), None)
    if word[0].isupper() and ending not in ("ing", "ed"):
        return "<name>"
    return f"<-{ending}>" if ending else "<word>"


def _roles(context: Context) -> list[str]:
    """Where each word stands to the target."""
    roles, word = {}, context.target
    for role in ("target", "head", *["governor"] * len(context.words)):
        roles[word] = role
        if (word := context.heads[word]) < 0:
            break
    return [
        roles.get(word) or (f"under {roles[head]}" if head in roles else "other")
        for word, head in enumerate(context.heads)
    ]


FEATURES: dict[str, Callable[[Context], Sequence[str]]] = {
    "target": lambda context: ["yes" if word == context.target else "no" for word in range(len(context.words))],
    "role": _roles,
    "relation": lambda context: context.relations,
    "tag": lambda context: context.tags,
    "shape": lambda context: [word_shape(word) for word in context.words],
}


def feature_labels(context: Context, features: Sequence[str]) -> list[list[str]]:
    """[features, words] labels such as "role=target"."""
    return [[f"{name}={value}" for value in FEATURES[name](context)] for name in features]
