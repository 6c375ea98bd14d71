from types import SimpleNamespace

import pytest

from hf_evtemp.errors import EvtempError, InputError
from hf_evtemp.syntax import load_parser
from hf_evtemp.syntax.accuracy import attachment_scores
from hf_evtemp.syntax.text_parser import Tree

STRIKE = "We/PRON/3/nsubj 'll/AUX/3/aux strike/VERB/0/root ./PUNCT/3/punct"
TALKS = "Talks/NOUN/2/nsubj ended/VERB/0/root"
SCIOPERO = "Fine/NOUN/0/root 2-3:dello di/ADP/4/case lo/DET/4/det sciopero/NOUN/1/nmod"


def parse_one(path, text, word):
    start = text.rindex(word)
    return load_parser(path, lang="en").parse([text], [[(start, start + len(word))]])[0][0]


def test_sentences_are_found_in_any_order_spacing_and_quotes(write_conllu):
    text = "🔥 Talks  ended\r\nNot in the file. We\u2019ll\u00a0strike. We'll strike ."
    path = write_conllu(STRIKE, TALKS)
    sentence, head = parse_one(path, text, "strike")
    assert [text[start:end] for start, end in sentence.spans] == ["We", "'ll", "strike", "."]
    assert sentence.spans[head][0] == text.rindex("strike")
    assert parse_one(path, text, "Talks  ended").head == 1


def test_words_of_a_multiword_token_share_its_span(write_conllu):
    sentence, head = parse_one(write_conllu(SCIOPERO), "Fine dello sciopero", "sciopero")
    assert sentence.words == ("Fine", "di", "lo", "sciopero")
    assert (sentence.spans, head) == (((0, 4), (5, 10), (5, 10), (11, 19)), 3)


def test_comments_empty_nodes_crlf_and_a_byte_order_mark_are_read(write_conllu):
    path = write_conllu(TALKS.replace(" ", " 1.1:gone "))
    path.write_bytes(b"\xef\xbb\xbf# text = Talks ended\r\n" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert parse_one(path, "Talks ended", "ended").sentence.words == ("Talks", "ended")


def test_the_longest_sentence_wins(write_conllu):
    path = write_conllu(TALKS, TALKS + " early/ADV/2/advmod")
    assert len(parse_one(path, "Talks ended early", "ended").sentence) == 3


@pytest.mark.parametrize("text", ["Nothing ended", "We'll strike. Nothing ended", "Talks ended badly."])
def test_a_mention_without_a_parse_names_the_file_and_the_words(write_conllu, text):
    with pytest.raises(EvtempError, match=r"parses\.conllu has no sentence for 'ended'"):
        parse_one(write_conllu(STRIKE, TALKS), text, "ended")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"2\tended\t_", b"2\tended", ":7: expected 10 tab-separated columns"),
        (b"2\tended", b"3\tended", ":7: expected word number 2"),
        (b"ended", b"end\xe9d", ":7: not UTF-8"),
        (b"2\tnsubj", b"_\tnsubj", ":6: the head '_'"),
        (b"2\tnsubj", b"9\tnsubj", ":6: the head 9 is beyond"),
        (b"2\tnsubj", b"1\tnsubj", ":6: the heads from this word run in a cycle"),
        (b"2\tnsubj", b"0\tnsubj", ":6: this sentence has more than one root"),
    ],
)
def test_a_fault_is_reported_with_file_and_line(write_conllu, old, new, message):
    path = write_conllu(STRIKE, TALKS)
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=f"parses.conllu{message}"):
        load_parser(path, lang="en")


def test_missing_and_empty_files(write_conllu, tmp_path):
    with pytest.raises(EvtempError, match="cannot read"):
        load_parser(tmp_path / "absent.conllu", lang="en")
    with pytest.raises(EvtempError, match="no sentences"):
        load_parser(write_conllu(), lang="en")


def test_attachment_scores_count_punctuation_and_ignore_subtypes(write_conllu):
    guess = Tree((2, 2, -1, 0), ("nsubj:pass", "cop", "root", "punct"), ("PRON", "AUX", "NOUN", "PUNCT"))
    scores = attachment_scores(SimpleNamespace(analyse=lambda sentences: [guess]), write_conllu(STRIKE))
    assert scores == {"upos": 75.0, "uas": 75.0, "las": 50.0}
