import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_evtemp.syntax import ParsedSentence, dependency_chain, word_window


def tree(description):
    words, heads, relations = zip(*(item.split("/") for item in description.split()), strict=True)
    upos = tuple("PUNCT" if relation == "punct" else "X" for relation in relations)
    spans = tuple((i, i + 1) for i in range(len(words)))
    return ParsedSentence(words, spans, tuple(int(head) - 1 for head in heads), relations, upos)


def read(context, sentence, target, **options):
    return " ".join(sentence.words[i] for i in context(sentence, sentence.words.index(target), **options))


RALLY = tree(
    "Nurses/3/nsubj will/3/aux join/0/root a/5/det rally/3/obj ,/9/punct which/9/nsubj:pass was/9/aux:pass "
    "called/5/acl:relcl by/11/case unions/9/obl ./3/punct"
)


def test_chain_is_governors_dependents_and_their_auxiliaries():
    assert read(dependency_chain, RALLY, "rally") == "will join a rally which was called by unions"
    assert read(dependency_chain, RALLY, "unions") == "will join rally was called by unions"


@pytest.mark.parametrize(("depth", "expected"), [(0, "will join rally"), (1, "will join a rally was called")])
def test_depth_limits_dependents_but_not_their_auxiliaries(depth, expected):
    assert read(dependency_chain, RALLY, "rally", max_depth=depth) == expected


def test_punctuation_is_kept_on_request():
    assert read(dependency_chain, RALLY, "called", punctuation=True).startswith("will join rally , which")
    assert read(word_window, RALLY, "rally", size=2) == "join a rally which was"
    assert read(word_window, RALLY, "rally", size=2, punctuation=True) == "join a rally , which"


@pytest.mark.parametrize("relation", ["aux", "auxpass", "aux:pass", "cop"])
def test_each_spelling_of_an_auxiliary_joins(relation):
    sentence = tree(f"strike/3/nsubj is/3/{relation} over/0/root now/3/advmod")
    assert read(dependency_chain, sentence, "strike") == "strike is over"


def test_auxiliaries_of_auxiliaries_stay_out():
    sentence = tree("strike/4/nsubj has/3/aux been/4/aux ended/0/root")
    assert read(dependency_chain, sentence, "strike") == "strike been ended"


def test_negative_sizes_are_refused():
    with pytest.raises(ValueError, match="max_depth"):
        dependency_chain(RALLY, 0, max_depth=-1)
    with pytest.raises(ValueError, match="size"):
        word_window(RALLY, 0, size=-1)


@st.composite
def trees_with_targets(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 25)) + 1)))
    heads = {word: draw(st.sampled_from(order[:i] or [0])) for i, word in enumerate(order)}
    relations = st.sampled_from(["obj", "nmod", "aux", "aux:pass", "cop", "punct"])
    sentence = tree(" ".join(f"w/{heads[word]}/{draw(relations)}" for word in sorted(order)))
    return sentence, draw(st.integers(0, len(sentence) - 1))


@settings(derandomize=True, deadline=None)
@given(trees_with_targets(), st.none() | st.integers(0, 4), st.booleans())
def test_chain_agrees_with_its_definition(case, depth, punctuation):
    sentence, target = case
    first_stage = {target, *sentence.governors(target)} | {
        word
        for word in range(len(sentence))
        if target in sentence.governors(word)[:depth] and (punctuation or sentence.upos[word] != "PUNCT")
    }
    expected = [
        word
        for word in range(len(sentence))
        if word in first_stage
        or (sentence.heads[word] in first_stage and sentence.relations[word] in ("aux", "aux:pass", "cop"))
    ]
    assert dependency_chain(sentence, target, max_depth=depth, punctuation=punctuation) == expected


@settings(derandomize=True, deadline=None)
@given(trees_with_targets())
def test_window_is_the_seven_nearest_words_on_each_side(case):
    sentence, target = case
    words = [i for i, tag in enumerate(sentence.upos) if tag != "PUNCT"]
    before, after = [i for i in words if i < target], [i for i in words if i > target]
    assert word_window(sentence, target) == [*before[-7:], target, *after[:7]]
