import json
from itertools import combinations
from xml.etree import ElementTree

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import hf_evtemp
from hf_evtemp.tagging.explanation import explain
from hf_evtemp.views.chain_figures import arc_levels

PAPER_EXAMPLE = (
    "Climate activists from around the world will launch a hunger strike here on Friday, describing their "
    "protest as a moral reaction to an immoral situation in the face of environmental catastrophe."
)


def test_the_papers_example(evtemp):
    code, out, err = evtemp("explain", "--model", "depchain-lstm", "--text", PAPER_EXAMPLE, "--target", "protest")
    words, *lines = out.splitlines()
    assert (code, err, words, lines[0].split()[0]) == (0, "", "will launch describing their protest", "FUTURE")
    assert sum(float(line.split()[1]) for line in lines) == pytest.approx(1, abs=0.002)


def test_saliency_is_the_slope_of_the_loss_and_the_status_is_the_taggers(trained):
    tagger, text = hf_evtemp.load(trained), "Drivers ended and will launch their march."
    explanation = explain(tagger, text, (36, 41))
    record = {"text": text, "events": [{"start": 36, "end": 41}]}
    [event] = tagger(record, given_spans=True).events
    assert (event.status, event.status_score) == (explanation.status, round(max(explanation.probabilities.values()), 3))

    model = tagger.engine.model.double()
    model.register_forward_hook(lambda _, __, output: seen.append(output.logits[0].double().log_softmax(0).max()))
    word, dimension = divmod(int(explanation.saliency.argmax()), explanation.saliency.shape[1])
    [row], seen, step = tagger.engine.tokenizer(explanation.words[word])["input_ids"], [], 0.02
    for change in (step, -2 * step):
        with torch.no_grad():
            model.embeddings.weight[row, dimension] += change
        tagger(record, given_spans=True)
    assert explanation.saliency.max() == pytest.approx(abs(seen[0] - seen[1]).item() / (2 * step), rel=0.05)


def test_the_target_is_a_whole_word_and_a_later_one_can_be_chosen(trained, evtemp):
    command = "explain", "--model", trained, "--json", "--target", "protest", "--text"
    text = "Protesters ended a Protest. They will launch a new protest."
    _, out, err = evtemp(*command, text)
    assert (json.loads(out)["start"], "occurs 2 times" in err) == (19, True)
    _, out, err = evtemp(*command, text, "--occurrence", 2)
    record = json.loads(out)
    assert (record["words"], len(record["saliency"]), err) == (["will", "launch", "a", "new", "protest"], 5, "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "strik"], "no word 'strik'"),
        (["--target", " "], "no word"),
        (["--occurrence", "2"], "from 1 to 1"),
        (["-o", "figure.doc"], ".png, .svg or .pdf"),
        (["--model", "bilstm-crf"], "gives no status"),
    ],
)
def test_bad_input_is_one_line(evtemp, options, message):
    code, out, err = evtemp("explain", "--text", "Drivers will strike.", "--target", "strike", *options)
    assert (code, out, len(err.splitlines())) == (1, "", 1)
    assert message in err


def test_figures_keep_the_users_words_as_text(trained, evtemp, tmp_path):
    pytest.importorskip("matplotlib", reason="needs the research extra")
    command = "explain", "--model", trained, "--text", r"AT&T will pay $\x$ to <b> end the strike", "--target", "strike"
    for name in ("figure.svg", "figure.png"):
        assert evtemp(*command, "-o", tmp_path / name)[0] == 0
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
    texts = [node.text for node in ElementTree.parse(tmp_path / "figure.svg").iterfind(".//{*}text")]
    assert set(explain(hf_evtemp.load(trained), command[4], (0, 2)).sentence.words) <= set(texts)
    assert texts.count("strike") == 2  # in the tree and beside the heat map


@given(st.lists(st.integers(0, 11), min_size=12, max_size=12))
def test_overlapping_arcs_never_share_a_height(heads):
    heads = [-1 if head == word else head for word, head in enumerate(heads)]
    arcs = [
        (*sorted((w, h)), level) for w, (h, level) in enumerate(zip(heads, arc_levels(heads), strict=True)) if h >= 0
    ]
    assert all(a[2] != b[2] for a, b in combinations(arcs, 2) if max(a[0], b[0]) < min(a[1], b[1]))
