from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_evtemp import Document, EvtempError
from hf_evtemp.tagging.dates import AmbiguousDate, document_date, parse_date

SPELLINGS = """
2025-03-04 | 2025-3-4 | 2025/03/04 | 2025.03.04 | 20250304 | 20250304231500 | 2025-03-04 23:15 | 2025-03-04T23:15:00Z
2025-03-04T23:15:00.123-08:00 | 2025-03-04 00:15:00 UTC | 2025-03-04 11:15 PM | 45720 | 45720.97 | 45720,5 | 1741130100
1741130100000 | 4 March 2025 | March 4, 2025 | MARCH 4TH, 2025 | the 4th of March, 2025 | 4-Mar-25 | 04-MAR-2025
04Mar2025 | Mar. 4, 2025 | 2025-Mar-04 | Tuesday, March 4, 2025 at 11:15 PM EST | Tue, 04 Mar 2025 23:15:00 -0800
Tue Mar 04 23:15:00 +0000 2025 | 4 marzo 2025 | martedì 4 marzo 2025, ore 23.15 | mar 4 mar 2025 | 4 mar. 2025
4 de marzo de 2025 | martes, 4 de marzo del 2025 a las 23:15 | 4° marzo 2025 | March 4, 2025 11 pm
"""


@pytest.mark.parametrize(
    "value",
    [
        *(spelling for line in SPELLINGS.strip().splitlines() for spelling in line.split(" | ")),
        " 4\u00a0March 2025 ",
        45720,
        20250304.0,
        date(2025, 3, 4),
        datetime(2025, 3, 4, 23, 15, tzinfo=UTC),
    ],
)
def test_spellings_of_one_day(value):
    assert parse_date(value) == date(2025, 3, 4)


@pytest.mark.parametrize(
    ("value", "month"), [("1 gennaio 2025", 1), ("1 ago 2025", 8), ("1 dic 2025", 12), ("Sept. 1, 2025", 9)]
)
def test_month_names(value, month):
    assert parse_date(value) == date(2025, month, 1)


@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from("/-."),
    st.sampled_from(["%Y", "%y"]),
    st.sampled_from(["", " 09:30", ", 9:30 PM"]),
)
def test_day_and_month_are_never_guessed(day, separator, year, time):
    for order, fields in (("dmy", ["%d", "%m", year]), ("mdy", ["%m", "%d", year])):
        text = day.strftime(separator.join(fields)) + time
        assert parse_date(text, order) == day
        if separator == "-" and year == "%y":
            assert parse_date(day.strftime("%y-%m-%d") + time, "ymd") == day
        elif day.day > 12 or day.day == day.month:
            assert parse_date(text) == day
        else:
            with pytest.raises(AmbiguousDate, match="--date-order"):
                parse_date(text)


def test_nor_is_the_place_of_a_short_year():
    with pytest.raises(AmbiguousDate, match="--date-order ymd"):
        parse_date("19-04-28")
    assert parse_date("19-04-28", "ymd") == date(2019, 4, 28)
    assert parse_date("19-04-98") == date(1998, 4, 19)


@pytest.mark.parametrize("names", [["Publication Date"], ["published_at", "updated"], ["Fecha"], ["DATE", "Data"]])
def test_the_obvious_column(names):
    document = Document(0, "", extra=dict(zip(names, ["2025-03-04", "2020-01-01"], strict=False)))
    assert document_date(document, "date") == date(2025, 3, 4)


@pytest.mark.parametrize("names", [["Date", "DATE"], ["published", "Data"], ["updated"]])
def test_doubt_about_the_column_names_the_option(names):
    with pytest.raises(EvtempError, match="--date-column"):
        document_date(Document(0, "", extra=dict.fromkeys(names, "2025-03-04")), "date")


@pytest.mark.parametrize("value", [None, "", " ", "N/A", float("nan")])
def test_an_empty_cell(value):
    assert parse_date(value) is None


@pytest.mark.parametrize(
    "value", ["2025", "March 2025", "4 March", "03/2025", "yesterday", "2025-02-30", "31/31/2025", "3 4 2025", 7, True]
)
def test_what_names_no_day_is_refused(value):
    with pytest.raises(ValueError, match="is not a date"):
        parse_date(value)


def test_a_date_that_contradicts_the_given_order_is_refused():
    with pytest.raises(ValueError, match="--date-order dmy"):
        parse_date("03/25/2025", "dmy")


@given(st.text("0123456789 /-.:,marchTZ+", max_size=24))
def test_any_text_gives_a_date_or_a_value_error(text):
    try:
        assert isinstance(parse_date(text), date | None)
    except ValueError as error:
        assert "--date-order" in str(error) or "is not a date" in str(error)
