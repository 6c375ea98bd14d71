import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from hf_evtemp import EVENT_CLASSES, STATUSES, Document, Event, EvtempError, score
from hf_evtemp.scoring.bio import bio_spans
from hf_evtemp.scoring.comparison import mcnemar, mistakes, recall_by_pos

TEXT = " ".join(["word"] * 40)


def event(first, last=None, **labels):
    return Event(5 * first, 5 * (first if last is None else last) + 4, **labels)


def doc(*events, name="d", **fields):
    return Document(name, TEXT, list(events), **fields)


@st.composite
def documents(draw):
    cuts = sorted(draw(st.sets(st.integers(0, 14), min_size=2)))
    spans = [pair for pair in itertools.pairwise(cuts) if draw(st.booleans())] or [cuts[:2]]
    return doc(*(event(a, b - 1, event_class=draw(st.sampled_from(EVENT_CLASSES[:2]))) for a, b in spans))


def test_a_worked_example():
    gold = doc(*(event(*span, event_class="STATE") for span in [(0,), (2, 3), (5,), (9,)]))
    classes = ["STATE", "STATE", "OCCURRENCE"]
    system = doc(*(event(word, event_class=name) for word, name in zip((0, 3, 5), classes, strict=True)))
    report = score([gold], [system])
    assert report["strict"] == pytest.approx(
        {"precision": 2 / 3, "recall": 2 / 4, "f1": 4 / 7, "f1_class": 2 / 7, "gold": 4, "predicted": 3}
    )
    assert (report["relaxed"]["f1"], report["relaxed"]["f1_class"]) == pytest.approx((6 / 7, 4 / 7))
    assert score([gold], [system], rule="tempeval3")["relaxed"]["f1"] == pytest.approx(4 / 7)


@given(documents(), documents())
def test_agrees_with_a_plain_reading_of_the_eventi_rule(gold, system):
    def serving(e):
        exact = [s for s in system.events if (s.start, s.end) == (e.start, e.end)]
        return (exact or [s for s in system.events if s.start < e.end and e.start < s.end] or [None])[0]

    pairs = [(e, s) for e in gold.events if (s := serving(e))]
    relaxed = score([gold], [system])["relaxed"]
    assert relaxed["recall"] == pytest.approx(len(pairs) / len(gold.events))
    assert relaxed["precision"] == pytest.approx(len({s.start for _, s in pairs}) / len(system.events))
    if len({s.start for _, s in pairs}) == len(pairs):
        right = sum(e.event_class == s.event_class for e, s in pairs)
        assert relaxed["f1_class"] == pytest.approx(2 * right / (len(gold.events) + len(system.events)))


def test_one_long_span_cannot_push_precision_above_one():
    relaxed = score([doc(event(0), event(1), event(2))], [doc(event(0, 2))])["relaxed"]
    assert (relaxed["precision"], relaxed["recall"], relaxed["f1_class"]) == (1, 1, None)


def test_a_repeated_prediction_matches_once():
    assert score([doc(event(0))], [doc(event(0), event(0))])["strict"]["precision"] == 0.5


def test_strict_means_the_same_tokens():
    assert score([doc(Event(4, 9))], [doc(event(1))])["strict"]["f1"] == 1
    assert score([doc(event(1))], [doc(Event(6, 9))])["strict"]["f1"] == 0
    assert score([doc(event(1), token_spans=[(0, 4), (5, 9)])], [doc(Event(6, 9))])["strict"]["f1"] == 1


def test_the_gap_of_a_discontinuous_event_is_not_part_of_it():
    gold = doc(Event(0, 14, parts=[(0, 4), (10, 14)]))
    assert score([gold], [doc(event(1))])["relaxed"]["f1"] == 0
    assert score([gold], [doc(event(0, 2))])["strict"]["f1"] == 0


@given(st.lists(st.tuples(st.sampled_from(STATUSES), st.sampled_from(STATUSES)), min_size=1, max_size=40))
def test_status_agrees_with_scikit_learn(pairs):
    gold, system = (doc(*(event(i, status=pair[side]) for i, pair in enumerate(pairs))) for side in (0, 1))
    status = score([gold], [system])["status"]
    for mean in ("macro", "micro"):
        expected = f1_score(*zip(*pairs, strict=True), labels=STATUSES, average=mean, zero_division=0)
        assert status[f"{mean}_f1"] == pytest.approx(expected)


def test_unknown_labels_and_unmarked_words_are_not_judged():
    events = [event(0, status="PAST", negated=True), event(1), event(2, status="PAST", negated=True)]
    system = doc(*(event(word, status="PAST", negated=True) for word in (0, 1, 5)))
    partial, complete = (score([doc(*events, exhaustive=flag)], [system]) for flag in (False, True))
    assert partial["strict"] is None
    for report, precision in ((partial, 1), (complete, 0.5)):
        assert report["status"]["labels"]["PAST"]["precision"] == 1
        assert report["status_end_to_end"]["labels"]["PAST"]["precision"] == precision
        assert (report["negation_end_to_end"]["precision"], report["negation"]["recall"]) == (precision, 0.5)
    assert complete["status"]["confusion"]["PAST"] == {"PAST": 1, "ONGOING": 0, "FUTURE": 0, "(none)": 1}


def test_a_corpus_without_classes_does_not_lower_f1_class():
    classed = doc(event(0, event_class="STATE"), event(1))
    system = [doc(*(event(word, event_class="STATE") for word in (0, 1)), name=name) for name in "de"]
    assert score([classed, doc(event(0), name="e")], system)["strict"]["f1_class"] == 1


@pytest.mark.parametrize(
    ("system", "message"),
    [([], "no document with id"), ([Document("d", "other")], "is not the gold"), ([doc(), doc(name="e")], "id 'e'")],
)
def test_predictions_must_be_of_the_gold_documents(system, message):
    with pytest.raises(EvtempError, match=message):
        score([doc(event(0))], system)


@given(st.text("BIO", max_size=20))
def test_an_inside_tag_that_continues_nothing_starts_an_event(tags):
    flags = [np.array([tag in wanted for tag in tags], bool) for wanted in ("BI", "I")]
    assert list(zip(*bio_spans(*flags), strict=True)) == [match.span() for match in re.finditer("[BI]I*", tags)]


@given(st.integers(0, 15), st.integers(1, 15))
def test_mcnemar_is_the_exact_binomial_test(wins, losses):
    gold = doc(*map(event, range(wins + 3)))
    first = doc(*gold.events, *map(event, range(20, 20 + losses)))  # finds all, and spurious ones
    test = mcnemar([gold], [first], [doc(*gold.events[:3])])
    assert (test["only_first"], test["only_second"]) == (wins, losses)
    assert test["p_value"] == pytest.approx(binomtest(wins, wins + losses).pvalue)


def test_recall_by_pos_and_mistakes():
    gold = doc(*(event(i, status="PAST", extra={"pos": pos}) for i, pos in enumerate(["NOUN", "NOUN", "VERB"])))
    system = doc(event(0, status="FUTURE"), event(2, status="FUTURE"), event(7))
    assert recall_by_pos([gold], [system]) == {"NOUN": {"recall": 0.5, "gold": 2}, "VERB": {"recall": 1, "gold": 1}}
    for label, expected in [
        ("status", {("PAST", "FUTURE"): [0, 10], ("PAST", "(none)"): [5]}),
        ("extent", {("EVENT", "(none)"): [5], ("(none)", "EVENT"): [35]}),
    ]:
        groups = mistakes([gold], [system], label)
        assert {key: [mistake.event.start for mistake in group] for key, group in groups.items()} == expected


def test_what_cannot_be_scored_is_none_not_zero():
    report = score([doc(event(0, event_class="STATE", negated=False))], [doc(event(0, negated=False))])
    assert (report["strict"]["f1"], report["strict"]["f1_class"], report["negation"]) == (1, None, None)
