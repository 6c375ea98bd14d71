import json
import subprocess
import sys
from xml.etree import ElementTree

import lxml.html
import pytest

import hf_evtemp
from hf_evtemp.tagging.explanation import explain

TEXT = "The drivers will strike next week."


@pytest.fixture(scope="module")
def tagger():
    return hf_evtemp.load()


def explain_word(tagger, text, word):
    return explain(tagger, text, (start := text.index(word), start + len(word)))


def label(tagger, text, mention):
    start = text.index(mention)
    return tagger({"text": text, "events": [{"start": start, "end": start + len(mention)}]}, given_spans=True).events[0]


@pytest.mark.parametrize("mention", ["strike", "will strike"])
def test_each_figure_is_the_taggers_answer_without_that_word(tagger, mention):
    explanation = explain_word(tagger, TEXT, mention)
    compared = 0
    for word, without in zip(explanation.words, explanation.without, strict=True):
        event = label(tagger, TEXT if word in mention else TEXT.replace(word, ""), mention)
        if event.status == explanation.status:
            assert without == pytest.approx(event.status_score, abs=0.00051)
            compared += 1
        else:
            assert without < 0.5
    assert compared >= 4
    assert explanation.weightiest[0] == explanation.without.argmin()


def test_other_paragraphs_line_breaks_and_emoji_change_nothing(tagger):
    text = "🔥 Talks failed.\n\n" + TEXT.replace(" ", "\r\n") + "\n\nIt rained."
    assert explain_word(tagger, text, "strike").to_dict() == explain_word(tagger, TEXT, "strike").to_dict()


def test_an_endless_sentence_is_explained_by_its_window(tagger):
    explanation = explain_word(tagger, "and so " * 2_000 + "they will strike " + "and so " * 2_000, "will strike")
    assert len(explanation.words) <= 128
    assert [explanation.words[index] for index in explanation.mention] == ["will", "strike"]


@pytest.mark.parametrize(("span", "message"), [((0, 99), "outside"), ((2, 3), "white space"), ((0, 8), "shorter")])
def test_bad_spans_are_refused(tagger, span, message):
    with pytest.raises(hf_evtemp.EvtempError, match=message):
        explain(tagger, "Go\n\nhome", span)


def test_text_json_html_and_figure(evtemp, tagger, tmp_path):
    pytest.importorskip("matplotlib", reason="needs the research extra")
    text = TEXT.replace("The", "The $5 <b> $")
    command = "explain", "--model", "fast", "--text", text, "--target", "strike"
    explanation = explain_word(tagger, text, "strike")
    top = explanation.weightiest[0]
    code, out, _ = evtemp(*command, "-o", tmp_path / "why.svg")
    lines = out.splitlines()
    assert (code, lines[0].split(), lines[5]) == (0, explanation.words, f"{explanation.status} without the word:")
    assert lines[6].split()[:2] == [explanation.words[top], f"{explanation.without[top]:.3f}"]
    drawn = {node.text for node in ElementTree.parse(tmp_path / "why.svg").iterfind(".//{*}text")}
    assert {"$", "<", "will", "[strike]"} <= drawn
    assert json.loads(evtemp(*command, "--json")[1]) == {"start": 26, "end": 32} | explanation.to_dict()
    assert "< b > $ drivers will [strike]" in lxml.html.fromstring(explanation._repr_html_()).text_content()
    assert "leave out --figure" in evtemp(*command, "-o", tmp_path / "tree.png", "--figure", "tree")[2]


def test_a_lone_word_needs_no_torch():
    program = (
        "import sys; from hf_evtemp.cli.main import main; "
        "main(['explain', '--model', 'fast', '--text', 'strike', '--target', 'strike']); "
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    assert "no single other word" in subprocess.check_output([sys.executable, "-c", program], text=True)
