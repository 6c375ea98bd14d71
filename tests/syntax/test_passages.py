from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from hf_evtemp.syntax import passages
from hf_evtemp.syntax.passages import MAX_PASSAGE_CHARS, make_plain, split_passages


def test_plain_text():
    text = "\ufeff They\u2019ll\u00a0 “pro\u00adtest”\r\nto\u200bday🔥\x00 "
    assert make_plain(text).text == 'They\'ll "protest" today 🔥'


def test_only_blank_lines_end_a_passage():
    text = "One\r\ntwo\r\n \r\nthree\n\n\n\u200b\n\nfour"
    assert [passage.text for passage in split_passages(text)] == ["One two", "three", "four"]


def test_a_long_paragraph_is_cut_between_sentences():
    parts = split_passages("Dr. Okafor joined the strikers. " * 400)
    assert len(parts) > 1
    assert all(len(part.text) <= MAX_PASSAGE_CHARS and part.text.endswith("strikers.") for part in parts)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(st.sampled_from("ab. \n\r\t\u00a0\u200b\u2019🔥") | st.characters(), max_size=60))
def test_passages_hold_each_visible_character_once_and_know_its_origin(text):
    with patch.object(passages, "MAX_PASSAGE_CHARS", 8):
        parts = split_passages(text)
    assert all(0 < len(part.text) <= 8 and part.text == " ".join(part.text.split()) for part in parts)
    found = [pair for part in parts for pair in zip(part.origins, part.text, strict=True) if pair[1] != " "]
    assert found == [(i, make_plain(char).text) for i, char in enumerate(text) if make_plain(char).text]
