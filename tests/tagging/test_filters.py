import json
from collections import Counter
from dataclasses import replace
from datetime import date

import pytest

from hf_evtemp import Event, EvtempError, Tagger, load

EVENTS = [
    Event(0, 1, "a", None, "FUTURE", False, 0.9, 0.5),
    Event(1, 2, "b", None, "FUTURE", True, 0.9, 0.9),
    Event(2, 3, "c", None, "PAST", False, 0.6, 0.9),
    Event(3, 4, "d", None, "ONGOING", True, 0.7, 0.9),
]
STRIKE, NO_STRIKE = "Drivers will strike on Friday.", "Drivers will not strike on Friday."


class Fixed:
    def find_events(self, documents):
        return [list(map(replace, EVENTS)) for _ in documents]


def fixed(outputs=("extent", "status", "negation")):
    return Tagger(Fixed(), {"languages": ["en"], "outputs": outputs})


@pytest.mark.parametrize(
    ("options", "kept", "left_out"),
    [
        ({}, "abcd", {}),
        ({"status": "future"}, "a", {"other_status": 2, "negated": 1}),
        ({"status": "FUTURE", "include_negated": True}, "ab", {"other_status": 2}),
        ({"status": "past, Future"}, "ac", {"other_status": 1, "negated": 1}),
        ({"status": ["ON-GOING"]}, "", {"other_status": 3, "negated": 1}),
        ({"min_score": 0.7}, "abd", {"low_score": 1}),
        (
            {"min_status_score": 0.6, "status": "FUTURE,PAST"},
            "c",
            {"other_status": 1, "low_status_score": 1, "negated": 1},
        ),
    ],
)
def test_event_filters(options, kept, left_out):
    counts = Counter()
    document = fixed()("abcd", counts=counts, **options)
    assert ("".join(event.text for event in document.events), counts) == (kept, left_out)
    assert document.exhaustive == (not options)


@pytest.mark.parametrize("since", ["2025-03-01", "2025-03", "1 March 2025", date(2025, 3, 1)])
def test_since_keeps_its_own_day_and_the_stream_aligned(since):
    days = ["2025-02-28T23:59", "2025-03-01", None, "25/12/2025"]
    counts = Counter()
    tagged = fixed().pipe(({"text": "abcd", "Day": day} for day in days), since=since, date_column="day", counts=counts)
    assert [(document.extra["Day"], len(document.events)) for document in tagged] == list(zip(days, [0, 4, 0, 4]))  # noqa: B905
    assert counts == {"too_old": 1, "undated": 1}


@pytest.mark.parametrize(
    ("options", "outputs", "message"),
    [
        ({"status": "FUTURE"}, ["extent", "class"], "--status needs a model that gives status"),
        ({"min_status_score": 0.5}, ["extent"], "--min-status-score needs"),
        ({"min_score": 0.5, "given_spans": True}, ["status"], "--min-score needs"),
        ({"status": "soon"}, ["status"], "unknown status 'soon'"),
        ({"status": ""}, ["status"], "--status takes"),
        ({"min_score": 80}, ["extent"], "from 0 to 1"),
        ({"min_score": float("nan")}, ["extent"], "from 0 to 1"),
        ({"since": "03/04/2025"}, ["extent"], "--since: .* --date-order"),
        ({"since": "lately"}, ["extent"], "--since: 'lately' is not a date"),
        ({"keywords": "riot", "given_spans": True}, ["extent"], "give one of them"),
    ],
)
def test_a_filter_that_cannot_work_is_refused_before_any_text_is_read(options, outputs, message):
    with pytest.raises(EvtempError, match=message):
        fixed(outputs).pipe(iter(()), **options)


@pytest.fixture
def articles(tmp_path):
    rows = [("old", "14/05/2019", STRIKE), ("new", "02/03/2025", STRIKE), ("off", "20/03/2025", NO_STRIKE)]
    rows += [("calm", "21/03/2025", "It rained."), ("over", "22/03/2025", "They rioted."), ("none", "", STRIKE)]
    (tmp_path / "a.csv").write_text("".join(f"{','.join(row)}\n" for row in [("id", "Published", "text"), *rows]))
    return tmp_path / "a.csv"


QUESTION = ("--keywords", "unrest", "--status", "future", "--date-column", "published", "--since", "2025")


def test_the_command_says_what_each_filter_left_out(evtemp, articles):
    code, output, error = evtemp("tag", articles, *QUESTION, "--date-order", "dmy")
    found = {record["id"]: len(record["events"]) for record in map(json.loads, output.splitlines())}
    assert (code, found) == (0, {"old": 0, "new": 1, "off": 0, "calm": 0, "over": 0, "none": 0})
    assert error.replace("evtemp: ", "").splitlines() == [
        "--since left out 1 document dated before 2025-01-01",
        "--since left out 1 document with no date",
        "--keywords left out 1 document with no keyword",
        "--status left out 1 event other than FUTURE",
        "--status left out 1 negated event, which --include-negated keeps",
    ]


def test_views_show_only_the_documents_that_answer(evtemp, articles, tmp_path):
    table = evtemp("tag", articles, *QUESTION, "--date-order", "dmy", "--format", "table")[1]
    assert [line for line in table.splitlines() if ":" in line] == ["new: 1 event"]
    assert evtemp("tag", articles, *QUESTION, "--date-order", "dmy", "-o", tmp_path / "r.html")[0] == 0
    page = (tmp_path / "r.html").read_text()
    assert "will not" in page and "It rained" not in page and "2019" not in page


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ([], "a.csv:3: '02/03/2025' could have its day or its month first; give --date-order"),
        (["--date-column", "when"], "a.csv:2: no 'when' column among 'Published'; name it with --date-column"),
    ],
)
def test_a_column_in_doubt_stops_the_run_with_one_line(evtemp, articles, tmp_path, more, message):
    code, _, error = evtemp("tag", articles, *QUESTION, *more, "-o", tmp_path / "out.jsonl")
    assert code == 1 and message in error and len(error.splitlines()) == 1
    assert not (tmp_path / "out.jsonl").exists()


@pytest.mark.parametrize("lang", ["English", "eng", "Italiano", "Español", " "])
def test_a_language_may_be_spelt_out(lang):
    document = load(workers=1)({"text": "Drivers will strike on Friday.", "lang": lang})
    assert document.lang == lang and document.events
