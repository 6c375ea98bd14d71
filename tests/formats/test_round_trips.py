import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_evtemp import EVENT_CLASSES, STATUSES, Document, Event, EvtempError, read, write

WORDS = ["strike", "è", "l’opera", "<b>", "a&b", "]]>", '"', "🔥", "e\u0301", "#", "O", "7", ".", "didn't"]
GAPS = [" ", "  ", "\r\n", "\n\n", "\t", "\u00a0", "\u2028", "\r"]


@st.composite
def documents(draw):
    text, events = draw(st.sampled_from(["", " ", "\n"])), []
    for word in draw(st.lists(st.sampled_from(WORDS), max_size=12)):
        if word.isalpha() and draw(st.booleans()):
            labels = [draw(st.sampled_from([*choices, None])) for choices in (EVENT_CLASSES, STATUSES, (True, False))]
            events.append(Event(len(text), len(text) + len(word), word, *labels))
        text += word + draw(st.sampled_from(GAPS))
    return Document("a <1>", text, events, draw(st.sampled_from(["it", None])))


def through(document, name):
    with tempfile.TemporaryDirectory() as folder:
        write([document], Path(folder, name))
        (copy,) = read(Path(folder, name))
    return copy


def labels(document):
    return [(document.text[e.start : e.end], e.event_class, e.status, e.negated) for e in document.events]


@given(documents(), st.booleans(), st.text())
def test_jsonl_keeps_everything(document, exhaustive, note):
    document.exhaustive, document.extra = exhaustive, {"note": note}
    assert through(document, "a.jsonl") == document


@given(documents(), st.booleans())
def test_timeml_keeps_text_offsets_and_labels(document, exhaustive):
    document.exhaustive = exhaustive
    copy = through(document, "a.tml")
    for event in copy.events:
        del event.extra["id"]
    assert copy == document


@pytest.mark.parametrize("name", ["a.xml", "a.conll"])
@given(document=documents())
def test_token_formats_keep_characters_and_labels(name, document):
    copy = through(document, name)
    assert (copy.id, copy.lang, labels(copy)) == (document.id, document.lang, labels(document))
    assert "".join(copy.text.split()) == "".join(document.text.split())
    assert through(copy, name) == copy


def test_a_jsonl_record_is_one_line_however_it_is_split(capsys):
    write([Document("a", "one\u2028two\x85three\n")], None)
    (line,) = capsys.readouterr().out.splitlines()
    assert json.loads(line)["text"] == "one\u2028two\x85three\n"


def test_half_an_emoji_survives_jsonl():
    assert through(Document("a", "cut off \ud83d"), "a.jsonl").text == "cut off \ud83d"


TANGLED = Document(
    "a",
    "They called the strike off",
    [Event(5, 26, parts=[(5, 11), (23, 26)], score=0.9), Event(12, 22), Event(16, 22)],
    extra={"url": "x"},
)


@pytest.mark.parametrize("name", ["a.tml", "a.conll"])
def test_inline_formats_say_what_they_cannot_hold(name, caplog):
    assert [event.text for event in through(TANGLED, name).events] == ["called", "the strike"]
    for loss in ("discontinuous events (1)", "overlap an earlier one (1)", "scores (1)", "the field 'url' (1)"):
        assert loss in caplog.text


def test_cat_holds_discontinuous_and_overlapping_events():
    assert [event.spans for event in through(TANGLED, "a.xml").events] == [event.spans for event in TANGLED.events]


def test_ids_cannot_leave_the_folder_or_overwrite_each_other(tmp_path):
    ids = ["../../up", "same", "SAME", "same", "same~2", "", "x" * 500]
    write([Document(name, f"text {i}") for i, name in enumerate(ids)], tmp_path / "out", format="timeml")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(document.text for document in read(tmp_path / "out")) == [f"text {i}" for i in range(len(ids))]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.tml"
    path.write_text("old")
    with pytest.raises(EvtempError, match="U\\+000B"):
        write([Document("a", "tab\x0bstop")], path)
    with pytest.raises(EvtempError, match="one document a file"):
        write([Document("a", "one"), Document("b", "two")], path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.tml", "old")]
