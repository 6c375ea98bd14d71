"""The report, in a browser."""

import pytest

from hf_evtemp import Document, Event, write

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright, from the dev extra").expect

STRIKE = ("strike", "FUTURE", "OCCURRENCE", False)
SAID = ("said", "PAST", "REPORTING", False)


@pytest.fixture
def show(page, tmp_path):
    def show(documents, **options):
        write(documents, tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())

    return show


@pytest.fixture
def news(article):
    return [
        article("007", "🔥🔥 They will strike. It rains. So he said.", STRIKE, SAID, Title="Rail", date="2026-03-31"),
        article("b", "Nobody will strike, she said.", (*STRIKE[:3], True), SAID, date="2026-03-01"),
        article("c", "Strikes go on.", ("Strikes", "ONGOING", "OCCURRENCE", False), date="2026-03-02"),
        article("d", "Él marchó.", ("marchó", "PAST", "OCCURRENCE", False), date=""),
    ]


def counts(page):
    rows = page.locator(".row").evaluate_all("rows => rows.map(row => row.innerText.split(/\\s+/))")
    return {name: int(count.replace(",", "")) for name, count in rows}


def titles(page):
    return page.locator("article:visible h3").all_inner_texts()


def test_filters_update_articles_and_counts(page, show, news):
    show(news)
    assert page.get_by_role("status").inner_text() == "5 events in 4 articles 1 negated event left out"
    assert counts(page) == {"PAST": 3, "ONGOING": 1, "FUTURE": 1, "OCCURRENCE": 3, "REPORTING": 2}
    assert page.locator("mark").all_inner_texts() == [event.text for document in news for event in document.events]

    page.get_by_label("FUTURE").first.check()
    assert (titles(page), page.locator("mark:visible:not(.off)").all_inner_texts()) == (["Rail"], ["strike"])
    assert counts(page) == {"PAST": 3, "ONGOING": 1, "FUTURE": 1, "OCCURRENCE": 1, "REPORTING": 0}
    page.get_by_label("Matching sentences only").check()
    assert page.locator(".text:visible").inner_text().strip() == "🔥🔥 They will strike."
    page.get_by_label("Count negated events").check()
    assert (titles(page), counts(page)["FUTURE"]) == (["Rail", "b"], 2)
    page.get_by_label("REPORTING").check()
    expect(page.get_by_text("No event matches.")).to_be_visible()

    page.get_by_role("button", name="Clear filters").click()
    expect(page.locator("#total")).to_have_text("5 events in 4 articles")
    for typed, expected in [("STRIK", ["Rail", "c"]), ('"strike"', ["Rail"]), ("marcho, (", ["d"]), ("rike", [])]:
        page.get_by_role("searchbox").fill(typed)
        assert titles(page) == expected


def test_the_timeline_counts_by_period_and_zooms_from_the_keyboard(page, show, news):
    show(news)
    columns = page.locator("#chart button")
    assert columns.count() == 31
    assert columns.first.get_attribute("title") == "2026-03-01: 1 PAST, 0 ONGOING, 0 FUTURE"
    assert columns.last.get_attribute("title") == "2026-03-31: 1 PAST, 0 ONGOING, 1 FUTURE"
    assert "1 event in articles with no readable date" in page.inner_text("#undated")
    page.get_by_label("Order").select_option(label="Oldest first")
    assert titles(page) == ["b", "c", "Rail", "d"]
    page.get_by_label("Order").select_option(label="Newest first")
    assert titles(page) == ["Rail", "c", "b", "d"]
    columns.first.press("ArrowRight")
    page.keyboard.press("Enter")
    assert (titles(page), columns.count()) == (["c"], 1)
    page.get_by_role("button", name="strikes 1").press("Enter")
    assert page.get_by_role("searchbox").input_value() == '"strikes"'
    expect(page.get_by_role("button", name="strikes 1")).to_be_focused()


@pytest.mark.parametrize(
    ("last", "period", "first_column"),
    [
        ("2026-05-01", "week", "2026-03-01"),
        ("2027-05-01", "month", "2026-03-01 to 2026-03-31"),
        ("2060-01-01", "year", "2026-03-01 to 2026-12-31"),
    ],
)
def test_the_period_grows_with_the_span(page, show, article, last, period, first_column):
    show([article(day, "A strike.", STRIKE, when=day) for day in ("2026-03-01", last)], date_column="when")
    assert page.inner_text("#period") == period
    assert page.locator("#chart button").first.get_attribute("title") == f"{first_column}: 1 FUTURE"


def test_text_stays_text_and_nothing_is_fetched(page, show, article):
    markup = '"></script><!--<img src=x onerror=alert(1)>{{ 7 }}&lt;'
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    columns = {"title": markup, markup: markup, "url": "javascript:alert(1)"}
    show([article(markup, f"{markup} ends", (markup, "PAST", None, False), **columns)])
    assert page.locator("h3, mark").all_inner_texts() == [markup] * 2
    assert page.locator("dd").all_inner_texts() == [markup, markup, "javascript:alert(1)"]
    assert (page.locator("img, article a").count(), len(requests)) == (0, 1)


def test_no_two_statuses_differ_by_colour_alone(page, show, news):
    show(news)
    signs = "marks => marks.map(m => [getComputedStyle(m, '::after').content, getComputedStyle(m).borderBottomStyle])"
    assert [len(set(kind)) for kind in zip(*page.locator("mark").evaluate_all(signs), strict=True)] == [3, 3]


def test_overlapping_discontinuous_and_unlabelled_events_count_once(page, show):
    events = [Event(0, 15, parts=[(0, 6), (12, 15)]), Event(7, 11), Event(7, 11), Event(9, 15)]
    show([Document("a", "called them off", events)])
    page.get_by_role("searchbox").fill("off")
    assert page.inner_text("#total") == "2 events in 1 article"


def test_an_empty_report_opens(page, show):
    show([])
    assert page.inner_text("#total") == "0 events in 0 articles"


def test_ten_thousand_events_are_laid_out_a_page_at_a_time_and_all_print(page, show, article):
    show(article(number, "They will strike, he said. " * 5, *[STRIKE, SAID] * 5) for number in range(1_000))
    assert (page.inner_text("#total"), len(titles(page))) == ("10,000 events in 1,000 articles", 50)
    page.locator("input[value=PAST]").check()
    page.locator("#more").click()
    assert (page.inner_text("#total"), titles(page)) == ("5,000 events in 1,000 articles", list(map(str, range(100))))
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert (len(titles(page)), page.locator("mark.off").count()) == (1_000, 5_000)
