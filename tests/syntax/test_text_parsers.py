"""What every parser of raw text promises."""

import random
import re
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_evtemp.errors import EvtempError
from hf_evtemp.syntax import CachedParser
from hf_evtemp.syntax.passages import make_plain
from hf_evtemp.syntax.sentence import ROOT
from hf_evtemp.syntax.text_parser import MAX_SENTENCE_WORDS

SENTENCES = [
    "Bus drivers will strike on Friday.",
    "The mayor didn't attend the rally, which was held outside her office.",
    "\"We won't stop,\" the union's leader said.",
    "Talks collapsed last week after a long and bitter dispute over pay.",
    "Police are watching the march.",
    "Why?",
]


def span_of(text, word):
    return text.index(word), text.index(word) + len(word)


def parse_one(parser, text, word):
    return parser.parse([text], [[span_of(text, word)]])[0][0]


def every_word(text):
    return [match.span() for match in re.finditer(r"\w+", text)]


def test_a_mention_gets_its_own_sentence(parser):
    text = "Talks collapsed last week. Bus drivers will strike on Friday."
    sentence, head = parse_one(parser, text, "strike")
    assert sentence.words == ("Bus", "drivers", "will", "strike", "on", "Friday", ".")
    assert (sentence.spans[head], sentence.upos[head]) == (span_of(text, "strike"), "VERB")
    assert (sentence.heads[head], sentence.relations[head]) == (ROOT, "root")


@pytest.mark.parametrize(
    ("mention", "expected"),
    [("a hunger strike", "strike"), ("trik", "strike"), ("ger str", "strike"), ("e.", "strike")],
)
def test_a_mention_inside_or_across_words_gets_a_head(parser, mention, expected):
    sentence, head = parse_one(parser, "They began a hunger strike.", mention)
    assert sentence.words[head] == expected


def test_a_mention_across_sentences_goes_to_the_one_with_most_of_it(parser):
    sentence, head = parse_one(parser, "Talks ended.\n\nStrikes followed.", "d.\n\nStrikes")
    assert sentence.words[head] == "Strikes"


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("'", "\u2019"),
        lambda text: text.replace('"', "”"),
        lambda text: text.replace(" ", "  "),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(" ", "\u200b "),
        lambda text: text.replace(". ", ".\r\n"),
    ],
)
def test_typography_does_not_change_the_parse(parser, respell):
    def trees(text):
        return [(s.words, s.heads, s.relations, head) for s, head in parser.parse([text], [every_word(text)])[0]]

    text = " ".join(SENTENCES)
    assert trees(respell(text)) == trees(text)


PIECES = [" ", " ", "  ", "\r\n", "\n\n", "\u00a0", "\u200b", "\x85", "🔥", "👩\u200d🚒", "\ud83d", "e\u0301"]
PIECES += ["strike", "won\u2019t", "They", ".", "?!", "“", "<PAD>", "_", "a@b.org", "www.x.org/y", "罷工"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25))
def test_offsets_are_exact_and_every_span_gets_a_head(parser, pieces):
    text = "".join(pieces) + "x"
    mentions = [(i, i + size) for size in (0, 1) for i in range(len(text))]
    for (start, end), (sentence, head) in zip(mentions, parser.parse([text], [mentions])[0], strict=True):
        assert [make_plain(text[a:b]).text for a, b in sentence.spans] == list(sentence.words)
        assert sentence.heads.count(ROOT) == 1
        if make_plain(text[start:end]).text:
            assert sentence.spans[head][0] <= start < sentence.spans[head][1]


def test_a_text_parses_the_same_alone_and_in_a_batch(parser):
    rng = random.Random(0)
    # Some pass 1,000 characters, where Stanza's tokenizer would start to depend on its batch.
    texts = [" ".join(rng.choices(SENTENCES, k=size)).rstrip(".") for size in (1, 1, 2, 5, 30, 45, 120)]
    mentions = [every_word(text) for text in texts]
    alone = [parser.parse([text], [spans])[0] for text, spans in zip(texts, mentions, strict=True)]
    assert parser.parse(texts, mentions) == alone


@pytest.mark.parametrize("text", ["workers march and then " * 750, "a" * 9000])
def test_a_text_without_a_full_stop_is_cut(parser, text):
    mentions = [(0, 3), (len(text) // 2, len(text) // 2 + 3), (len(text) - 3, len(text))]
    for (start, end), (sentence, head) in zip(mentions, parser.parse([text], [mentions])[0], strict=True):
        assert len(sentence) <= MAX_SENTENCE_WORDS
        assert sentence.spans[head][0] < end and start < sentence.spans[head][1]


def test_only_what_holds_a_mention_is_split_and_parsed(parser):
    text = "Talks collapsed last week. Bus drivers will strike on Friday.\n\nThe mayor said nothing."
    mentions = [span_of(text, "strike"), span_of(text, "Friday")]
    with (
        patch.object(parser, "split", wraps=parser.split) as split,
        patch.object(parser, "analyse", wraps=parser.analyse) as analyse,
    ):
        results = parser.parse([text, "Nothing here.", "", text], [mentions, [], [], mentions])
    assert [len(result) for result in results] == [2, 0, 0, 2]
    split.assert_called_once_with([text.split("\n")[0]] * 2)
    analyse.assert_called_once_with([("Bus", "drivers", "will", "strike", "on", "Friday", ".")])


def test_an_empty_batch(parser):
    assert parser.parse([], []) == []


@pytest.mark.parametrize(
    ("text", "span", "message"),
    [("Go.", (2, 9), "not within"), ("Go.", (2, 1), "not within"), (" \u200b ", (0, 1), "no words")],
)
def test_impossible_mentions_are_refused(compact, text, span, message):
    with pytest.raises(EvtempError, match=message):
        compact.parse([text], [[span]])


def test_the_cache_parses_each_mention_once(compact):
    cached, texts = CachedParser(compact), SENTENCES[:3]
    mentions = [every_word(text) for text in texts]
    expected = compact.parse(texts, mentions)
    with patch.object(compact, "parse", wraps=compact.parse) as parse:
        assert cached.parse(texts[:2], mentions[:2]) == expected[:2]
        assert cached.parse(texts, mentions) == expected
        assert cached.parse(texts[::-1], mentions[::-1]) == expected[::-1]
    assert [call.args[0] for call in parse.call_args_list] == [texts[:2], texts[2:]]
    assert cached.scheme == "ud"
