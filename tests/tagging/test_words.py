import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_evtemp import Document
from hf_evtemp.models.windows import MAX_WORDS, sentence_bounds, split_windows
from hf_evtemp.models.words import normalize_word, split_words
from hf_evtemp.tagging.passage import Passage

FRAGMENTS = [*"ae'’‘`-.,1 \n", "n't", "strike", "U.S.", "\u0301", "\u200b", "\u00ad", "🔥", "\r\n\r\n", " The "]
texts = st.lists(st.sampled_from(FRAGMENTS)).map("".join) | st.text()


def normal(text):
    return [normalize_word(form) for form in split_words(text).forms]


@given(texts)
def test_words_stand_at_their_offsets_and_miss_no_letter(text):
    words = split_words(text)
    spans = list(zip(words.starts, words.ends, strict=True))
    assert [text[a:b].translate(dict.fromkeys(map(ord, "’‘ʼ´"), "'")) for a, b in spans] == words.forms
    assert all(words.starts < words.ends) and all(words.ends[:-1] <= words.starts[1:])
    assert sum(map(str.isalnum, text)) == sum(map(str.isalnum, "".join(text[a:b] for a, b in spans)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dell'incontro", "dell ' incontro"),
        ("E' un po' cosi' perche' sara'.", "È un po' così perché sarà ."),
        ("the 'strike' didn't end", "the ' strike ' did n't end"),
        ("'a workers' strike'", "' a workers ' strike '"),
        ("nel '90 la 'ndrangheta finira'", "nel ' 90 la ' ndrangheta finirà"),
        ("they _protested_ as @a_b", "they - protested - as @ a_b"),
        ("``peace''", '" peace "'),
        ("a sit-in cost $1,200.50 in the U.S.", "a sit-in cost $ 1,200.50 in the U.S."),
        ("pro\u00adtest\u200bmarch", "protest march"),
    ],
)
def test_splitting(text, expected):
    assert normal(text) == expected.split()


@pytest.mark.parametrize(
    "spellings",
    [
        ("l’accordo è là", "l'accordo e' la'", " l'  accordo\u00a0e\u0300\r\nla\u0300"),
        ("“We didn’t,” the union’s chief said.", "`` We did n't , '' the union 's chief said ."),
    ],
)
def test_spellings_give_the_same_words(spellings):
    assert len({tuple(normal(text)) for text in spellings}) == 1


@given(
    st.lists(st.lists(st.tuples(st.integers(1, 400), st.sampled_from([". ", "\n\n", "! "])), max_size=5), max_size=4)
)
def test_exactly_one_window_answers_for_each_word(layouts):
    documents = [Document(0, "".join("Workers " * count + end for count, end in layout)) for layout in layouts]
    passage = Passage(documents, pack_words=64)
    batches = list(passage.batches(300))
    answered = np.concatenate([np.empty(0, int), *(batch.words[batch.kept] for batch in batches)])
    assert sorted(answered) == list(range(len(passage.forms)))
    assert all(batch.words.shape[1] <= MAX_WORDS for batch in batches)
    assert not any(start < first < end for start, end, _, _ in passage.windows for first in passage.firsts)


def test_windows_end_with_sentences_and_paragraphs():
    text = 'Mr. Lee spoke loudly." Talks ended.\nAll left\n\nNew part'
    words = split_words(text)

    def pieces(pack_words):
        return [
            text[words.starts[w.start] : words.ends[w.end - 1]]
            for w in split_windows(text, words, pack_words=pack_words)
        ]

    assert pieces(0) == ['Mr. Lee spoke loudly."', "Talks ended.", "All left", "New part"]
    assert pieces(10) == ['Mr. Lee spoke loudly." Talks ended.', "All left", "New part"]


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r", "\r\r\n", " \n  "])
def test_a_wrapped_line_changes_neither_words_nor_windows(line_break):
    clean = "A sit-in began at the Swiss-owned mill, a well-known one."
    wrapped = clean.replace("-", f"-{line_break}").replace(" at ", f"{line_break}at ")
    words = split_words(wrapped)
    assert list(map(normalize_word, words.forms)) == split_words(clean).forms
    assert split_windows(wrapped, words, pack_words=64) == split_windows(clean, split_words(clean), pack_words=64)
    assert split_words(f"sit-{line_break}{line_break}in").forms == ["sit", "-", "in"]


def test_sentences_end_after_short_names_but_not_after_titles():
    text = "They met in Rome. Talks end in May. Mr. and Mrs. Mayor of Acme Corp. Ltd. stay."
    words = split_words(text)
    assert [words.forms[first] for first, _ in sentence_bounds(text, words)] == ["They", "Talks", "Mr"]
