import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stanza.models.common.chuliu_edmonds import chuliu_edmonds_one_root

from hf_evtemp.syntax import CachedParser, ParsedMention, ParsedSentence, dependency_chain
from hf_evtemp.syntax.contexts import read_context
from hf_evtemp.syntax.schemes import in_scheme, spacy_to_ud
from hf_evtemp.syntax.stanza_decoding import _keep_only_a_plain_tree


def tree(description):
    """From "word/UPOS/head/relation ...", with heads counted from 1."""
    words, tags, heads, relations = zip(*(item.split("/") for item in description.split()), strict=True)
    return ParsedSentence(words, ((0, 1),) * len(words), tuple(int(h) - 1 for h in heads), relations, tags)


@pytest.mark.parametrize(
    ("spacy", "ud"),
    [
        (
            "Talks/NOUN/4/nsubj on/ADP/1/prep pay/NOUN/2/pobj are/AUX/0/root stuck/ADJ/4/acomp",
            "Talks/NOUN/5/nsubj on/ADP/3/case pay/NOUN/1/nmod are/AUX/5/cop stuck/ADJ/0/root",
        ),
        (
            "Vow/VERB/0/root to/PART/3/aux win/VERB/1/xcomp by/ADP/3/prep striking/VERB/4/pcomp",
            "Vow/VERB/0/root to/PART/3/mark win/VERB/1/xcomp by/ADP/5/mark striking/VERB/3/advcl",
        ),
        (
            "There/PRON/2/expl were/AUX/0/root riots/NOUN/2/attr",
            "There/PRON/2/expl were/AUX/0/root riots/NOUN/2/nsubj",
        ),
        (
            "Sang/VERB/0/root sat/VERB/1/conj and/CCONJ/2/cc left/VERB/2/conj",
            "Sang/VERB/0/root sat/VERB/1/conj and/CCONJ/4/cc left/VERB/1/conj",
        ),
    ],
)
def test_spacy_trees_get_the_heads_of_ud(spacy, ud):
    assert spacy_to_ud(tree(spacy)) == tree(ud)


@given(st.data())
def test_any_tree_stays_a_tree(data):
    relations = st.sampled_from(["prep", "pobj", "pcomp", "attr", "acomp", "expl", "cc", "conj", "aux"])
    tags = st.sampled_from(["AUX", "NOUN", "VERB", "PART"])
    items = [f"w/{data.draw(tags)}/{data.draw(st.integers(1, n))}/{data.draw(relations)}" for n in range(1, 10)]
    heads = np.array([*spacy_to_ud(tree(" ".join(["w/AUX/0/root", *items]))).heads, -1])
    assert (heads[:-1] == -1).sum() == 1
    for _ in range(4):
        heads = heads[heads]
    assert (heads == -1).all()


def test_spacy_gives_a_ud_model_the_chain_that_ud_would(spacy_parser, compact):
    for parser in (in_scheme(spacy_parser, "ud"), compact):
        [[mention]] = parser.parse(["Drivers will go on strike."], [[(19, 25)]])
        assert [mention.sentence.words[i] for i in dependency_chain(*mention)] == ["will", "go", "on", "strike"]
        assert mention.sentence.relations[3] == "case"


def test_extra_relations_join_a_chain_and_a_context_keeps_its_tree():
    sentence = tree("They/PRON/2/nsubj vow/VERB/0/root to/PART/4/mark hold/VERB/2/xcomp rallies/NOUN/4/obj")
    assert dependency_chain(sentence, 4) == [1, 3, 4]
    assert dependency_chain(sentence, 4, extra_relations=["mark"]) == [1, 2, 3, 4]
    context = read_context(ParsedMention(sentence, 4), [1, 2, 4])
    assert context[:3] == (("vow", "to", "rallies"), 2, (-1, 0, 0))


def test_saved_parses_survive_a_half_written_line(compact, tmp_path):
    texts, spans, path = (
        ["Caf\u00e9s will close.", "Talks ended."],
        [[(11, 16)], [(0, 5), (6, 11)]],
        tmp_path / "parses",
    )
    expected = CachedParser(compact, path).parse(texts, spans)
    path.write_bytes(path.read_bytes()[:-9])
    assert CachedParser(compact, path).parse(texts, spans) == expected
    assert CachedParser(None, path).parse(texts, spans) == expected


@given(st.integers(0, 10_000), st.integers(2, 9), st.sampled_from([0.0, 2.0, 9.0]))
def test_the_decoding_shortcut_changes_no_tree(seed, size, confidence):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(size, size)) - 20
    scores[range(1, size), [rng.integers(word > 1, word) for word in range(1, size)]] += confidence
    np.fill_diagonal(scores, -np.inf)
    expected = chuliu_edmonds_one_root(scores)
    _keep_only_a_plain_tree(scores)
    assert chuliu_edmonds_one_root(scores).tolist() == expected.tolist()
    assert confidence < 9 or np.isfinite(scores).sum() < size + 1
