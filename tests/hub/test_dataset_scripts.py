import json
import shutil

import datasets
import pytest

import hf_evtemp
from hf_evtemp.corpora import CORPORA, read_corpus
from hf_evtemp.corpora.terms import TERMS
from hf_evtemp.formats.dataset import to_documents

pytestmark = pytest.mark.usefixtures("hf_caches")


@pytest.fixture
def build(run_script, tmp_path):
    def build(name, source, *options):
        run_script(f"dataset_scripts/{name}.py", source, "-o", tmp_path / name, *options)
        return str(tmp_path / name)

    return build


def names(dataset, column):
    feature = dataset.features[column]
    return [getattr(feature, "feature", feature).int2str(value) for value in dataset[column]]


def test_every_corpus_has_terms():
    assert set(TERMS) == set(CORPORA)


@pytest.mark.parametrize(
    ("script", "source", "config", "corpus", "splits"),
    [
        ("tempeval3", "", "documents", "tempeval3", {"train": "train", "test": "test"}),
        ("tempeval2", "", "documents-it", "tempeval2-it", {"train": "train", "test": "test"}),
        ("tempeval2", "", "documents-es", "tempeval2-es", {"train": "train", "test": "test"}),
        ("torque", "", "documents", "torque", {"train": "train", "test": "test"}),
        ("eventi", "elg", "documents", "eventi", {"train": "train", "validation": "dev", "test": "test"}),
    ],
)
def test_plain_datasets_opens_the_corpus_whole(build, data, script, source, config, corpus, splits):
    loaded = datasets.load_dataset(build(script, data / source), config)
    assert list(loaded) == list(splits)
    assert loaded["train"].features["events"].feature["status"].names == ["PAST", "ONGOING", "FUTURE"]
    for split, own_name in splits.items():
        documents = list(to_documents(loaded[split]))
        assert {document.extra.pop("source_corpus") for document in documents} == {corpus}
        assert documents == list(read_corpus(corpus, data / source, own_name))


def test_eventi_is_bio_by_default(build, data):
    test = datasets.load_dataset(build("eventi", data / "elg/EVENTI_ELG"))["test"]
    assert list(test["tokens"]) == [["Gli", "operai", "vanno", "via"], ["Basta"]]
    assert names(test, "tags") == [["O", "O", "B-OCCURRENCE", "I-OCCURRENCE"], ["B-EVENT"]]
    found = [(e.text, e.event_class) for document in to_documents(test) for e in document.events]
    assert found == [("vanno via", "OCCURRENCE"), ("Basta", None)]


def test_eventstatus_has_chains_windows_and_trees_in_both_languages(build, data):
    folder = build("eventstatus", data / "ldc", "--parser-es", data / "es.conllu")
    rows = {}
    for view in ("chains", "windows", "trees"):
        both = datasets.load_dataset(folder, view, split="train")
        assert (list(both["lang"]), names(both, "label")) == (["en", "es"], ["FUTURE", "FUTURE"])
        assert [row["words"][row["target"]] for row in both] == ["strike", "huelga"]
        assert [row["text"][row["start"] : row["end"]] for row in both] == ["strike", "huelga"]
        assert [[(e.text, e.status) for e in d.events] for d in to_documents(both)][1] == [("huelga", "FUTURE")]
        rows[view] = both[0]
    assert {"will", "launch"} <= set(rows["chains"]["words"])
    assert "valley" not in rows["chains"]["words"]
    assert " ".join(rows["windows"]["words"]) == "of the long valley will launch a strike soon"
    assert (rows["trees"]["words"][0], rows["trees"]["heads"].count(-1)) == ("Angry", 1)
    (spanish,) = datasets.load_dataset(folder, "trees-es", split="train")
    assert (spanish["heads"], spanish["sub_label"]) == ([-1, 2, 0], "FT")
    card = datasets.load.DatasetCard.load(f"{folder}/README.md")
    assert "LDC2017T09" in card.text
    assert card.data.hf_evtemp == {"format_version": 1, "corpora": ["eventstatus-en", "eventstatus-es"]}


def test_one_step_finds_the_corpus_and_its_splits(data):
    loaded = hf_evtemp.load_dataset(data / "tempeval3")
    assert {split: list(rows["id"]) for split, rows in loaded.items()} == {"train": ["a", "b"], "test": ["c"]}
    assert list(hf_evtemp.load_dataset(data / "tempeval2", split="test")["lang"]) == ["es", "it"]
    assert names(hf_evtemp.load_dataset(data, "mentions", corpus="torque", split="test"), "label") == ["FUTURE"]
    with pytest.raises(hf_evtemp.EvtempError, match="several corpora; name one of tempeval3, tempeval2, torque"):
        hf_evtemp.load_dataset(data)


def test_a_wrong_folder_gets_one_line(build, tmp_path):
    with pytest.raises(SystemExit, match=r"^error: .*holds no EVENTI_CORPUS"):
        build("eventi", tmp_path)
    assert not (tmp_path / "eventi").exists()


def test_corpora_as_they_are_downloaded_need_no_added_files(data, tmp_path, caplog):
    data = shutil.copytree(data, tmp_path / "stock")
    for name in ("in-torque-dev.txt", "TimebankDense.T3.txt", "event-times_normalized.tab"):
        (data / "tempeval3" / name).unlink()
    assert list(hf_evtemp.load_dataset(data / "tempeval3", split="train")["id"]) == ["a", "quoted", "b"]
    assert "training keeps the articles that TORQUE dev quotes" in caplog.text

    def answer(*indices, **fields):
        return {"answer": {"indices": indices}, **fields}

    questions = [
        answer("(3,9)", question="What event has already finished?", is_default_question=True),
        answer("(14,19)", question="What will happen in the future?", is_default_question=False),
    ]
    events = [answer("(3,9)", "(14,19)", passageID="docid_a_sentid_2")]
    batch = {"passages": [{"passage": "It rained and froze.", "events": events, "question_answer_pairs": questions}]}
    (data / "torque/train-partial.jsonl").unlink()
    (data / "torque/train.json").write_text(json.dumps([batch, batch], indent=1))
    first, second = to_documents(hf_evtemp.load_dataset(data / "torque", split="train"))
    assert [(event.text, event.status) for event in first.events] == [("rained", "PAST"), ("froze", None)]
    assert (first.extra["source_doc"], second.events) == ("a", first.events)
