import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval import metrics as seqeval
from seqeval.scheme import IOB2

import hf_evtemp
from hf_evtemp import EVENT_CLASSES
from hf_evtemp.scoring.bio import TAGS
from hf_evtemp.scoring.sequences import score_extents

GOLD = [["O", "B-STATE", "I-STATE", "B-REPORTING"], [], ["B-STATE", "O"]]
GIVEN = [["O", "B-STATE", "O", "B-STATE"], [], ["O", "O"]]
EXPECTED = {
    **{"strict_precision": 1 / 2, "strict_recall": 1 / 3, "strict_f1": 0.4, "strict_f1_class": 0},
    **{"relaxed_precision": 1, "relaxed_recall": 2 / 3, "relaxed_f1": 0.8, "relaxed_f1_class": 0.4},
    **{"gold_events": 3, "predicted_events": 2},
}


@pytest.fixture
def metric(evaluate):
    return evaluate.load(hf_evtemp.metric_path())


def ids(sequences, names=TAGS):
    return [np.array([names.index(tag) for tag in tags], int) for tags in sequences]


def test_tags_ids_and_spans_score_alike(metric):
    other_order = sorted(TAGS)
    spans = {
        "predictions": [[(1, 2, "STATE"), (3, 4, "STATE")], [], []],
        "references": [[(1, 3, "STATE"), (3, 4, "REPORTING")], [], [{"start": 0, "end": 10**12, "class": 1}]],
    }
    for inputs in [
        {"predictions": GIVEN, "references": GOLD},
        {"predictions": [[], *GIVEN], "references": [[], *ids(GOLD)]},
        {"predictions": ids(GIVEN, other_order), "references": ids(GOLD, other_order)}
        | {"label_names": dict(enumerate(other_order))},
        spans,
    ]:
        assert json.loads(json.dumps(metric.compute(**inputs))) == pytest.approx(EXPECTED)


def test_it_takes_batches_and_single_items(metric):
    metric.add(prediction=GIVEN[0], reference=GOLD[0])
    metric.add_batch(predictions=GIVEN[1:], references=GOLD[1:])
    assert metric.compute() == pytest.approx(EXPECTED)


def test_ignored_pieces_are_left_out_and_a_stray_inside_tag_starts_an_event(metric):
    scores = metric.compute(predictions=[["B-STATE", "I-STATE", "O", "I-STATE"]], references=[[-100, 2, -100, 9]])
    assert (scores["strict_f1_class"], scores["predicted_events"]) == (1, 1)


@pytest.mark.parametrize(
    ("given", "gold", "message"),
    [
        ([["O"]], [["O", "O"]], "item 0: the prediction has 1 labels and the reference 2"),
        ([["O"]], [["O"], ["O"]], "1 predictions and 2 references"),
        ([["S-STATE"]], [["O"]], "not a BIO tag"),
        (["O"], ["O"], "a list of tags or of spans for each text"),
        ([[99]], [[0]], "99 is neither a label nor the id"),
        ([[0, 9]], [[0, 9]], "give their names as label_names"),
        ([[[3, 3]]], [[]], "is not a span"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_behind(metric, given, gold, message):
    with pytest.raises(ValueError, match=message):
        metric.compute(predictions=given, references=gold)
    assert metric.compute(predictions=GIVEN, references=GOLD) == pytest.approx(EXPECTED)


def test_the_example_in_its_card_holds(evaluate):
    card = Path(hf_evtemp.metric_path(), "README.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", card, re.DOTALL)
    exec(example, names := {})
    assert names["scores"]["gold_events"] == 2


def test_status(evaluate):
    status = evaluate.load(hf_evtemp.metric_path(), "status")
    scores = status.compute(predictions=["PAST", "past", 2, 1, None], references=[0, 2, "FUTURE", -100, "ONGOING"])
    assert (scores["past_precision"], scores["future_recall"], scores["gold_events"]) == (0.5, 0.5, 4)
    assert (scores["macro_f1"], scores["micro_f1"]) == pytest.approx((4 / 9, 4 / 7))


@st.composite
def valid_tags(draw, length):
    tags = []
    for _ in range(length):
        inside = [f"I-{tags[-1][2:]}"] * 2 if tags and tags[-1] != "O" else []
        tags.append(draw(st.sampled_from(["O", "O", *(f"B-{name}" for name in EVENT_CLASSES[1:3]), *inside])))
    return tags


@given(st.lists(st.integers(1, 8).flatmap(lambda n: st.tuples(valid_tags(n), valid_tags(n))), min_size=1, max_size=4))
def test_strict_scores_agree_with_seqeval(pairs):
    gold, given = ([["B-STATE"], *side] for side in zip(*pairs, strict=True))
    ours = score_extents(given, gold, label_names=None, rule="eventi")
    strict = {"mode": "strict", "scheme": IOB2}
    assert ours["strict_f1_class"] == pytest.approx(seqeval.f1_score(gold, given, **strict))
    untyped = [[[tag[:2] + "X" * (tag != "O") for tag in tags] for tags in side] for side in (gold, given)]
    for name in ("precision", "recall", "f1"):
        assert ours[f"strict_{name}"] == pytest.approx(getattr(seqeval, f"{name}_score")(*untyped, **strict))


def test_it_agrees_with_the_command_on_a_datasets_rows(metric, labelled):
    gold = list(hf_evtemp.read(labelled / "train.jsonl"))
    found = list(hf_evtemp.load().pipe(gold))
    scores = metric.compute(predictions=found, references=hf_evtemp.load_dataset(labelled, split="train")["events"])
    report = hf_evtemp.score(gold, found)
    for match in ("strict", "relaxed"):
        assert (scores[f"{match}_f1"], scores[f"{match}_f1_class"]) == (report[match]["f1"], report[match]["f1_class"])


def test_a_pushed_copy_runs_without_the_package(hub, evtemp, tmp_path):
    assert evtemp("push", "metric", "org/event-f1")[:2] == (0, f"{hub.url}/spaces/org/event-f1\n")
    assert hub.is_private("org/event-f1", "space")
    code = (
        "import json, sys; sys.modules['hf_evtemp'] = None; import evaluate;"
        f"print(json.dumps(evaluate.load('org/event-f1').compute(predictions={GIVEN}, references={GOLD})))"
    )
    result = subprocess.run([sys.executable, "-c", code], env=hub.env, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == pytest.approx(EXPECTED)
