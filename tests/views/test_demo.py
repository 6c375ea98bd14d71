"""The demo, in a browser."""

import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from urllib.request import urlopen

import pytest

from hf_evtemp.tagging.loading import shipped_models
from hf_evtemp.views.demo import MAX_CHARACTERS, make_demo

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright, from the dev extra").expect
expect.set_options(timeout=60_000)
pytestmark = pytest.mark.skipif(not find_spec("gradio"), reason="needs the demo extra")


@contextmanager
def served(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def address():
    with served("-m", "hf_evtemp", "demo", "--workers", 1, GRADIO_SERVER_NAME="localhost") as address:
        yield address


def find_events(page, text):
    page.get_by_role("textbox", name="Text").fill(text)
    page.get_by_role("button", name="Find events").click()


def test_paste_see_and_explain(page, address):
    assert address.startswith("http://127.0.0.1:")
    page.goto(address)
    expect(page.locator("#explanation b")).to_have_text("[strike]")  # the example is tagged on arrival

    text = "🔥 <img src=x onerror=alert(1)> ${alert(2)} {{7}} @children\n\nFarmers protested. They will march tomorrow."
    find_events(page, text)
    expect(page.locator("#events mark[data-status=FUTURE]").last).to_have_text("march")
    assert page.locator("#events .text").text_content() == text
    page.get_by_label("Explain the status of").click()
    page.get_by_role("option", name="march: FUTURE").click()
    expect(page.locator("#explanation b")).to_have_text("[march]")
    expect(page.locator("#explanation")).to_contain_text("FUTURE without it")

    find_events(page, "")
    expect(page.locator("#events")).to_contain_text("No events.")
    expect(page.locator("#explanation b")).to_have_count(0)
    find_events(page, "a" * (MAX_CHARACTERS + 1))
    expect(page.get_by_text("The demo takes up to 10,000 characters")).to_be_visible()

    page.get_by_label("Model").click()
    assert [
        name.split()[0] for name in page.get_by_role("option").evaluate_all("all => all.map(o => o.ariaLabel)")
    ] == sorted(shipped_models(), key=lambda name: name != "fast")


def test_analytics_are_off_and_the_page_stays_private(monkeypatch):
    from gradio import Blocks, Error

    from hf_evtemp.views.demo import launch

    demo, given = make_demo(), {}
    assert demo.analytics_enabled is False
    [find] = [step.fn for step in demo.fns.values() if step.name == "find_events"]
    with pytest.raises(Error, match="listed models"):
        find("They will strike.", str(Path(__file__).parent))
    monkeypatch.setattr(Blocks, "launch", lambda _, **settings: (given.update(settings), "", ""))
    launch(demo)
    assert (given["server_name"], given["share"], given["run_history"]) == ("127.0.0.1", False, False)


def test_a_taken_port_is_one_line(evtemp):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, err = evtemp("demo", "--port", taken.getsockname()[1])
    assert (code, len(err.splitlines()), "--port" in err) == (1, 1, True)


def test_the_space_serves_the_page():
    with served(Path(__file__).parents[2] / "examples" / "space" / "app.py") as address, urlopen(address) as response:
        assert address.startswith("http://127.0.0.1:") and b"Find events" in response.read()
