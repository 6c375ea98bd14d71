import re
import unicodedata
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hf_evtemp
from hf_evtemp import Document, Event, EvtempError, Tagger
from hf_evtemp.tagging.keywords import keyword_list, matcher


def matches(keywords, text):
    return [text[start:end] for start, end in matcher(keyword_list(keywords))(text)]


@pytest.fixture(scope="module")
def tagger():
    return hf_evtemp.load(workers=1)


@pytest.mark.parametrize(
    ("keywords", "text", "expected"),
    [
        ("strike", "Strike, STRIKE; strikers restrike strike2 _strike_", ["Strike", "STRIKE", "strike"]),
        ("walk, walk out ,out", "They walk\r\n\u00a0 out, walk outside", ["walk\r\n\u00a0 out", "walk"]),
        ("sit-in", "a Sit\u2011in, sit-\nin, but sit in it", ["Sit\u2011in", "sit-\nin"]),
        ("hunger strike", "a hunger-strike", ["hunger-strike"]),
        ("coup d’état", "coup d'état, COUP D’ÉTAT", ["coup d'état", "COUP D’ÉTAT"]),
        ("occupazione", "l’occupazione, dell'occupazione", ["occupazione"] * 2),
        ("protestó", "🔥 İ protesto\u0301 y protesto", ["protesto\u0301"]),
        ("protesto", "protesto\u0301", []),
        ("sciopererà", "Sciopererà o sciopereRA' ma non 'scioperera'", ["Sciopererà", "sciopereRA'"]),
        ("walkout,fight", "\ufeffwalk\u00adout\u200d and a \ufb01ght", ["walk\u00adout", "\ufb01ght"]),
        ("a.b,c++,(x", "a.b aXb c++ (x", ["a.b", "c++", "(x"]),
        ("unrest", "Lo sciopero generale e il sit-in", ["sciopero generale", "sit-in"]),
        ("unrest", "Air strikes; se puso en marcha; they rioted", ["rioted"]),
        ("unrest,air strikes,flood", "Air strikes, a flood, huelgas", ["Air strikes", "flood", "huelgas"]),
        ("unrest", "It demonstrates that they demonstrated there alla vigilia", ["demonstrated"]),
        ("unrest,! rally,!rallies", "A rally, rallies and a riot", ["riot"]),
    ],
)
def test_matches(keywords, text, expected):
    assert matches(keywords, text) == expected


WORDS = st.text("abé", min_size=1, max_size=3)


@given(
    st.lists(WORDS, min_size=1), st.lists(st.tuples(WORDS, st.sampled_from([" ", ", ", "\n", "’", " 🔥"]))), st.data()
)
def test_matches_are_the_listed_words_in_any_case_and_accent_form(keywords, pieces, data):
    spellings = [str, str.upper, lambda word: unicodedata.normalize("NFD", word), "\u00ad".join]
    text, expected = "", []
    for word, gap in pieces:
        spelt = data.draw(st.sampled_from(spellings))(word)
        expected += [(len(text), len(text + spelt))] if word in keywords else []
        text += spelt + gap
    assert matcher(keyword_list(keywords))(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Exports fell in March.",
        "Talks resume on March 12.",
        "It opened on 3 March, a Tuesday.",
        "PRICES ROSE IN MARCH",
        "prices rose in march 2024",
        "The March figures were weak.",
        "They met last March for talks.",
        "It closes by mid-March.",
        "February and March were dry.",
        "March was a wet month.",
        "Vote Set For March",
        "It runs on 3-5 March.",
        "The March-April quarter was weak.",
        "March’s figures were weak.",
    ],
)
@pytest.mark.parametrize("keywords", ["unrest", "march"])
def test_the_month_is_no_event(tagger, text, keywords):
    assert tagger(text, keywords=keywords).events == []


@pytest.mark.parametrize(
    "text",
    [
        "Police watched the march.",
        "WORKERS MARCH ON CAPITAL",
        "Workers March On Capital",
        "They will march in March.",
        "Some 20 march to the gates.",
        "March turns violent in capital",
        "Shops closed. March against austerity draws thousands",
        "Students will march April 5 in Boston.",
        "They plan a march next April.",
        "The march, April 5, was calm.",
        "Veterans march 3 times a year.",
        "The walk-in march ended.",
    ],
)
def test_a_march_is_one(tagger, text):
    assert [event.start for event in tagger(text, keywords="unrest").events] == [text.lower().index("march")]


class Recording:
    """An engine that scores a span by its first digit after the span, and notes what it is given."""

    def __init__(self):
        self.texts = []

    def label_events(self, documents):
        self.texts += [document.text for document in documents]
        score = lambda text, end: int(re.search(r"\d", text[end:])[0]) / 10  # noqa: E731
        return [[replace(e, score=score(d.text, e.end)) for e in d.events] for d in documents]


def test_text_with_no_keyword_never_reaches_the_model_and_the_threshold_is_the_models():
    engine, counts = Recording(), Counter()
    tagger = Tagger(engine, {"languages": [], "outputs": ["extent"], "keyword_threshold": 0.3})
    tagged = list(tagger.pipe(["calm", "riot 2 riot 3", None, "riots 9"], keywords=["riot"], counts=counts))
    assert engine.texts == ["riot 2 riot 3"]
    assert [[event.start for event in document.events] for document in tagged] == [[], [7], [], []]
    assert counts == Counter(no_keyword=3, not_an_event=1)
    assert not any(document.exhaustive for document in tagged)


def test_results_are_those_of_reading_everything(tagger):
    text = "It rained all week. " * 40 + "Drivers will strike on Friday.\n\nShops stayed open. " * 3
    spans = [Event(*word.span()) for word in re.finditer(r"\w+", text)]
    everything = tagger(Document(0, text, spans), given_spans=True).events
    assert tagger(text, keywords="strike").events == [event for event in everything if event.text == "strike"] != []


@pytest.mark.parametrize(
    ("model", "text", "expected"),
    [
        ("depchain-lstm", "Drivers will strike in March.", ("strike", "FUTURE")),
        ("bilstm-crf", "Gli operai hanno proclamato uno sciopero.", ("sciopero", None)),
    ],
)
def test_every_kind_of_model(model, text, expected):
    (event,) = hf_evtemp.load(model, workers=1)(text, keywords="unrest").events
    assert (event.text, event.status) == expected and event.score > 0.05


@pytest.mark.parametrize("keywords", ["", " , ", [], "?!", "strik*", "!strike", "a" * 201])
def test_keywords_that_could_match_nothing_are_refused(tagger, keywords):
    with pytest.raises(EvtempError, match="--keywords"):
        tagger("text", keywords=keywords)
