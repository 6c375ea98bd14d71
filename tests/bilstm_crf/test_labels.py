"""From events to the tags that training allows."""

import torch
from hypothesis import given
from hypothesis import strategies as st

from hf_evtemp import Document, Event
from hf_evtemp.models.configuration_bilstm_crf import BiLstmCrfConfig
from hf_evtemp.models.crf import BioCrf
from hf_evtemp.tagging.passage import Passage
from hf_evtemp.training.bilstm_crf_examples import allowed_tags
from hf_evtemp.training.joint_examples import gold_labels

TAGS = BiLstmCrfConfig().tag_names
TEXT = "a b c d e f"


def allowed(events, *, exhaustive=True, classes=7, first=0):
    document = Document(0, TEXT, [Event(2 * a, 2 * b - 1, event_class=c) for a, b, c in events], exhaustive=exhaustive)
    return allowed_tags(gold_labels(Passage([document], pack_words=0), ["extent", "class"])[first:], classes=classes)


def names(rows):
    return [[tag for tag, ok in zip(TAGS, row, strict=True) if ok] for row in rows]


def test_an_event_of_unknown_class_allows_every_class():
    rows = names(allowed([(0, 2, "STATE"), (3, 5, None)]))
    assert rows == [["B-STATE"], ["I-STATE"], ["O"], TAGS[1:8], TAGS[8:], ["O"]]


def test_unmarked_words_of_a_partly_labelled_document_allow_every_tag():
    assert names(allowed([(1, 2, "STATE")], exhaustive=False))[:3] == [TAGS, ["B-STATE"], TAGS]


def test_a_model_without_classes_has_three_tags():
    assert allowed([(1, 3, "STATE")], classes=1).nonzero()[1].tolist() == [0, 1, 2, 0, 0, 0]


events = st.tuples(st.integers(0, 5), st.integers(1, 4), st.sampled_from([None, "STATE", "REPORTING"]))


@given(st.lists(events, max_size=4), st.booleans(), st.integers(0, 5))
def test_overlapping_and_cut_events_leave_a_legal_path(events, exhaustive, first):
    rows = allowed([(a, min(6, a + size), c) for a, size, c in events], exhaustive=exhaustive, first=first)
    mask = torch.ones(len(rows), 1, dtype=torch.bool)
    loss = BioCrf(7).loss(torch.zeros(len(rows), 1, 15), mask, torch.from_numpy(rows).unsqueeze(1))
    assert -1e-4 < loss.item() < 20
