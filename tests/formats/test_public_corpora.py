"""The readers give the counts that the corpora are known to have."""

from collections import Counter

import pytest

from hf_evtemp import read
from hf_evtemp.corpora import read_corpus
from hf_evtemp.corpora.corpus import standoff_labels
from hf_evtemp.formats.event_times import read_timebank_dense


def events_of(documents):
    return [event for document in documents for event in document.events]


@pytest.mark.parametrize(
    ("path", "documents", "events", "with_status"),
    [
        ("tempeval3/TBAQ-cleaned", 256, 11_129, 2_126),
        ("tempeval3/te3-platinum", 20, 746, 152),
        ("torque/train-partial.jsonl", 1_375, 6_690, 6_690),
        ("torque/dev.json", 145, 1_293, 997),
        ("tempeval2/training/italian", 51, 4_543, 2_061),
        ("tempeval2/test/italian", 13, 834, 352),
        ("tempeval2/training/espanol", 175, 10_449, 9_335),
        ("tempeval2/test/espanol", 35, 1_935, 1_741),
        ("meantime", 60, 1_304, 182),
        ("eventstoryline", 22, 487, 321),
    ],
)
def test_counts(public_data, path, documents, events, with_status):
    found = list(read(public_data / path))
    assert (len(found), len(events_of(found))) == (documents, events)
    assert sum(event.status is not None for event in events_of(found)) == with_status
    assert all(document.text[e.start : e.end] == e.text for document in found for e in document.events)


def test_torque_statuses(public_data):
    counts = Counter(event.status for event in events_of(read_corpus("torque", public_data, "test")))
    assert (counts["PAST"], counts["ONGOING"], counts["FUTURE"]) == (627, 227, 143)


def test_timebank_dense(public_data):
    dense = read_timebank_dense(public_data / "tempeval3/TimebankDense.T3.txt")
    statuses = {(d.id, e.extra["id"]): e.status for d in read(public_data / "tempeval3/TBAQ-cleaned") for e in d.events}
    known = [key for key in dense if key in statuses]
    assert (len(known), sum(statuses[key] is None for key in known)) == (754, 672)


def test_training_leaves_out_what_torque_dev_quotes_and_aquaint_polarity(public_data):
    train = list(read_corpus("tempeval3", public_data))
    quoted = {document.extra["source_doc"] for document in read_corpus("torque", public_data, "test")}
    assert len(train) == 245
    assert not quoted & {document.id for document in train}
    assert {e.negated for d in train if "AQUAINT" in d.origin for e in d.events} == {None}


def test_model_labels_cover_their_corpora(public_data):
    for split in ("train", "test-model-labelled"):
        assert all(event.event_class for event in events_of(read_corpus("tempeval2-it", public_data, split)))
    mentions = events_of(read_corpus("unrest-en", public_data))
    assert len(mentions) == 2_797
    assert all(mention.text.replace("-", "").isalpha() for mention in mentions)


def test_agreement_of_the_blind_spanish_labels(public_data):
    gold = {(d.id, e.extra["id"]): e.event_class for d in read_corpus("tempeval2-es", public_data) for e in d.events}
    rows = standoff_labels("tempeval2-es-check-classes.tsv")
    assert (len(rows), sum(gold[row["document"], row["event"]] == row["class"] for row in rows)) == (300, 228)
