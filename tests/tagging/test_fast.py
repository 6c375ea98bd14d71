import json
from pathlib import Path

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hf_evtemp
from hf_evtemp import EVENT_CLASSES, STATUSES, Document, Event, EvtempError
from hf_evtemp.corpora import read_corpus
from hf_evtemp.models.heads import HEADS
from hf_evtemp.scoring import score_tagger
from hf_evtemp.tagging.decoding import JointDecoder
from hf_evtemp.tagging.loading import read_config
from hf_evtemp.tagging.passage import Passage
from hf_evtemp.training.joint_examples import gold_labels

FAST = hf_evtemp.load()
CONFIG = read_config(Path(hf_evtemp.model_path("fast")))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Drivers will strike on Friday.", ("strike", "OCCURRENCE", "FUTURE", False)),
        ("The minister did not resign last week.", ("resign", "OCCURRENCE", "PAST", True)),
        ("Gli operai stanno protestando davanti alla fabbrica.", ("protestando", "OCCURRENCE", "ONGOING", False)),
        ("Los mineros marcharon ayer.", ("marcharon", "OCCURRENCE", "PAST", False)),
    ],
)
def test_plain_sentences(text, expected):
    assert expected in [(e.text, e.event_class, e.status, e.negated) for e in FAST(text).events]


def test_config_names_the_labels_of_the_record():
    assert (tuple(CONFIG["event_classes"]), tuple(CONFIG["statuses"])) == (EVENT_CLASSES, STATUSES)


@given(st.lists(st.text() | st.sampled_from(["Police said talks ended. ", "\ud83d", "<pad> <unk>", "x" * 9000])))
def test_any_text_gives_exact_offsets_and_the_same_scores_in_a_batch(parts):
    texts = [*parts, "".join(parts)]
    for text, document in zip(texts, FAST.pipe(texts), strict=True):
        assert document.events == FAST(text).events
        assert all(text[e.start : e.end] == e.text and 0.5 <= e.score <= 1 for e in document.events)


@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 2), st.integers(1, 3), st.sampled_from(STATUSES)), max_size=6), min_size=1
    )
)
def test_decoding_inverts_the_training_labels(layouts):
    documents = []
    for layout in layouts:
        text, events = "", []
        for gap, length, status in layout:
            text, mention = text + "the " * gap, " ".join(["word"] * length)
            events.append(Event(len(text), len(text) + len(mention), mention, "STATE", status, gap == 1, 1.0, 1.0))
            text += mention + " "
        documents.append(Document(0, text, events))
    passage = Passage(documents, pack_words=64)
    decoder, labels = JointDecoder(CONFIG), gold_labels(passage, list(HEADS))
    lengths = np.array([len(event.text.split()) for document in documents for event in document.events], int)
    labelled = decoder.label_events(documents, labels[labels[:, 0] == 0], lengths)
    assert decoder.find_events(passage, labels) == labelled == [d.events for d in documents]


def test_an_event_never_runs_into_the_next_document_or_paragraph():
    passage = Passage([Document(0, "a b\n\nc"), Document(1, "d")], pack_words=64)
    all_inside = np.tile(np.eye(15, dtype=np.float32)[2], (4, 1))
    found = JointDecoder(CONFIG).find_events(passage, all_inside)
    assert [[event.text for event in events] for events in found] == [["a b", "c"], ["d"]]


def test_tagging_leaves_the_input_as_it_was():
    document = Document("d", "Talks ended.", [Event(0, 5, status="FUTURE")], extra={"url": "x"})
    for given_spans in (False, True):
        assert FAST(document, given_spans=given_spans).extra == {"url": "x"}
        assert document.events == [Event(0, 5, status="FUTURE")]


def test_records_from_a_data_frame_give_plain_json():
    events = np.array([{"start": np.int64(6), "end": np.int64(11), "Status": "future"}])
    document = FAST({"id": np.int64(3), "text": "Talks ended.", "events": events}, given_spans=True)
    record = json.loads(json.dumps(document.to_dict()))
    assert (record["id"], record["events"][0]["text"], "Status" in record["events"][0]) == (3, "ended", False)


def test_misuse_is_named():
    with pytest.raises(TypeError, match="one column of a data frame"):
        FAST.pipe(pandas.DataFrame({"text": ["Talks ended."]}))
    with pytest.raises(TypeError, match="call the tagger itself"):
        FAST.pipe("one text")
    with pytest.raises(TypeError, match="use pipe"):
        FAST(["two", "texts"])
    with pytest.raises(EvtempError, match="not a bare text"):
        FAST("Talks ended.", given_spans=True)


def test_accuracy_floors(public_data):
    tests = {
        name: list(read_corpus(name, public_data, "test")) for name in ("tempeval3", "tempeval2-it", "tempeval2-es")
    }
    for (name, gold), floor in zip(tests.items(), (0.79, 0.82, 0.86), strict=True):
        assert score_tagger(gold, FAST)["strict"]["f1"] >= floor, name
    assert score_tagger(read_corpus("torque", public_data, "test"), FAST)["status"]["macro_f1"] >= 0.70
    assert score_tagger([document for gold in tests.values() for document in gold], FAST)["negation"]["f1"] >= 0.60
