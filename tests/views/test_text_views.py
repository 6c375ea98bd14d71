import io
import re

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_evtemp import Document, Event, EvtempError
from hf_evtemp.views import report
from hf_evtemp.views.events import print_events
from hf_evtemp.views.markup import document_html
from hf_evtemp.views.pieces import cut_at_events

STRIKE = ("strike", "FUTURE", "OCCURRENCE", False)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def report_of(documents, **options):
    report.write_report(documents, stream := io.StringIO(), **options)
    return lxml.html.fromstring(stream.getvalue())


@st.composite
def documents(draw):
    """With events that may overlap, nest and be discontinuous."""
    bits = ["🔥", "Go", "é", "e\u0301", " ", ". ", "\n\n", "<b>", "&amp;", '"', "</script>", "{{ 7 }}"]
    text = "".join(draw(st.lists(st.sampled_from(bits), min_size=4, max_size=25)))
    events = []
    for size in draw(st.lists(st.sampled_from([2, 2, 4]), min_size=1, max_size=4)):
        cuts = sorted(draw(st.sets(st.integers(0, len(text)), min_size=size, max_size=size)))
        parts = [tuple(cuts[:2]), tuple(cuts[2:])] if size == 4 else None
        events.append(Event(cuts[0], cuts[-1], status="PAST", parts=parts))
    return Document("d", text, events)


@given(documents())
def test_pieces_make_up_the_text_and_hold_each_event_once(document):
    pieces = list(cut_at_events(document))
    assert "".join(document.text[piece.start : piece.end] for piece in pieces) == document.text
    assert sorted(id(p.event) for p in pieces if p.event and p.last) == sorted(map(id, document.events))
    marked = {at for piece in pieces if piece.event for at in range(piece.start, piece.end)}
    assert marked == {at for event in document.events for span in event.spans for at in range(*span)}


@given(documents())
def test_html_holds_the_text_as_it_is_and_a_mark_for_each_event(document):
    for tree in (report_of([document]), lxml.html.fromstring(document_html(document))):
        [text] = tree.find_class("text")
        assert text.text_content() == document.text
        assert {node.tag for node in text.iterdescendants()} <= {"span", "mark"}
        assert len(text.xpath(".//mark[not(@data-part)]")) == len(document.events)


def test_a_notebook_shows_a_long_document_in_part_and_says_so(article):
    document = article("a", "They strike. " + "x " * 20_000 + "We strike.", STRIKE, STRIKE)
    tree = lxml.html.fromstring(document._repr_html_())
    assert [mark.text for mark in tree.iter("mark")] == ["strike"]
    assert "first 20,000 of 40,023 characters, and 1 of 2 events" in tree.text_content()


def test_characters_that_html_cannot_hold_are_replaced(article):
    tree = report_of([article("\ud83d", "\x00\x1b\ud83d strike", STRIKE, note="\ud83d")])
    assert [tree.find_class("text")[0].text_content(), tree.findtext(".//h3")] == ["��� strike", "�"]


@pytest.mark.parametrize(("include", "total", "note"), [(False, "1 event", "left out"), (True, "2 events", "included")])
def test_the_counts_stand_in_the_file_without_scripts(article, include, total, note):
    documents = [article(1, "A strike, no strike.", STRIKE, (*STRIKE[:3], True)), article(2, "Quiet.")]
    tree = report_of(documents, include_negated=include)
    assert tree.get_element_by_id("total").text == total
    assert tree.get_element_by_id("negated-note").text == f"1 negated event {note}"
    assert [count.text for count in tree.find_class("count")] == [total[0]] * 2
    assert "1 article with no events" in tree.text_content()


@pytest.mark.parametrize("limit", ["MAX_EVENTS", "MAX_CHARACTERS"])
def test_too_large_a_report_is_refused_early_with_nothing_written(article, monkeypatch, limit):
    monkeypatch.setattr(report, limit, 100)
    documents = (article(number, "They strike.", STRIKE) for number in range(1_000))
    with pytest.raises(EvtempError, match="a report holds at most"):
        report.write_report(documents, stream := io.StringIO())
    assert stream.getvalue() == "" and next(documents).id <= 101


def test_dates_are_never_guessed(article, caplog):
    documents = [article(n, "A strike.", STRIKE, Date=day) for n, day in enumerate(["25/04/2026", "03/04/2026"])]
    assert not report_of(documents).xpath("//article/@data-date | //*[@id='timeline']")
    assert "no timeline" in caplog.text
    assert report_of(documents, date_order="dmy").xpath("//article/@data-date") == ["2026-04-25", "2026-04-03"]
    with pytest.raises(EvtempError):
        report_of(documents, date_column="date")


@pytest.mark.parametrize("no_color", ["", "1"])
def test_the_terminal_names_each_status_and_honours_no_color(article, monkeypatch, no_color):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    text = "🔥 [red]\x1b]0;x\x07\u202e They will\r\nstrike.\r\n\r\nNobody came."
    document = article("a\x1b[2J", text, STRIKE, ("came", "PAST", "OCCURRENCE", True))
    print_events([document], terminal := Terminal(), with_text=True)
    plain = re.sub("\x1b\\[[\\d;]*m", "", terminal.getvalue())
    assert plain.startswith(
        "a [2J: 2 events\n🔥 [red] ]0;x They will [strike:FUTURE].\n\nNobody [came:PAST:negated].\n\nSTATUS "
    )
    assert "\x1b" not in plain
    assert plain == terminal.getvalue() if no_color else "\x1b[1;32m[strike:FUTURE]" in terminal.getvalue()


def test_two_columns_of_dates_give_no_timeline(article, caplog):
    documents = [article("a", "A strike.", ("strike", "PAST", None, False), Date="2026-03-01", DATE="2026-04-01")]
    assert not report_of(documents).xpath("//*[@id='timeline']") and "--date-column" in caplog.text


def test_convert_takes_the_reports_options(evtemp, write_jsonl):
    path = write_jsonl([{"text": "A strike.", "seen": "03/04/2026", "events": [{"start": 2, "end": 8}]}])
    options = ("--date-column", "seen", "--date-order", "dmy")
    assert 'data-date="2026-04-03"' in evtemp("convert", path, "--format", "html", *options)[1]
    assert "are for an HTML report" in evtemp("convert", path, *options)[2]
