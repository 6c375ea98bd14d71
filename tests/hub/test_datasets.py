import json
import shutil
import subprocess
import sys

import datasets
import pytest
from huggingface_hub import DatasetCard
from hypothesis import given
from hypothesis import strategies as st

import hf_evtemp
from hf_evtemp import EVENT_CLASSES, STATUSES, Document, Event, EvtempError
from hf_evtemp.formats.dataset import to_documents
from hf_evtemp.hub.rows import FEATURES, document_rows
from hf_evtemp.hub.tables import make_tables
from hf_evtemp.training.data import DataSettings, digest, load_source

pytestmark = pytest.mark.usefixtures("hf_caches")

STRIKE = {"id": "a", "text": "They strike.", "events": [{"start": 5, "end": 11, "status": "ONGOING"}]}

values = st.one_of(st.text(max_size=3), st.integers(), st.booleans(), st.lists(st.integers(0, 9), max_size=2))
fields = st.dictionaries(st.sampled_from(["date", "tokens", "label", "extra_json"]), values)


@st.composite
def documents(draw):
    text, events = draw(st.text("ab🔥é\u0301\r\n ", max_size=12)), []
    for start in draw(st.lists(st.integers(0, 11), max_size=3)):
        if text[start : start + 2].strip():
            labels = (draw(st.sampled_from([None, *names])) for names in (EVENT_CLASSES, STATUSES, (True, False)))
            end = min(start + 2, len(text))
            events.append(Event(start, end, text[start:end], *labels, extra=draw(fields)))
    lang, tokens = draw(st.sampled_from([None, "it"])), draw(st.sampled_from([None, [(0, 1)] * bool(text)]))
    return Document(
        draw(st.sampled_from(["007", "x"])), text, events, lang, draw(st.booleans()), tokens, None, draw(fields)
    )


@given(st.lists(documents(), min_size=1, max_size=3))
def test_documents_come_back_as_they_went_in(originals):
    table = make_tables({"train": list(document_rows(originals))}, FEATURES["documents"])["train"]
    assert list(to_documents(datasets.Dataset(table, fingerprint="none"))) == originals


def test_the_package_stays_light():
    code = "import sys, hf_evtemp; hf_evtemp.metric_path(); print({'datasets', 'evaluate', 'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_changed_files_never_give_old_rows(write_jsonl, tmp_path):
    folder = tmp_path / "out"
    for text in ("They strike.", "They marche."):  # of one length
        source = write_jsonl([STRIKE | {"text": text}])
        hf_evtemp.build_dataset(source, folder)
        for loaded in (datasets.load_dataset(str(folder)), *map(hf_evtemp.load_dataset, (source, folder))):
            assert loaded.map(lambda row: {"loud": row["text"].upper()})["train"][0]["loud"] == text.upper()


def test_splits_are_sliced_and_joined_as_in_datasets(labelled, data, tmp_path):
    folder = str(hf_evtemp.build_dataset(labelled, tmp_path / "out"))
    splits = ["train[:5]", "train[-25%:]", "validation+test[1:3]", "all", datasets.Split.TEST]
    expected = [datasets.load_dataset(folder, split=split)["id"][:] for split in splits]
    for source in (labelled, folder):
        assert [rows["id"][:] for rows in hf_evtemp.load_dataset(source, split=splits)] == expected
        with pytest.raises(EvtempError, match=r"no split 'dev\[:2]', only train, validation, test"):
            hf_evtemp.load_dataset(source, split="dev[:2]")
    with pytest.raises(EvtempError, match="do not allow a public"):
        rows = hf_evtemp.load_dataset(data / "torque", split="train[:1]+test").select_columns("text")
        rows.push_to_hub("org/torque", private=False)


def test_a_card_names_languages_by_their_codes(write_jsonl, tmp_path):
    source = write_jsonl([STRIKE | {"lang": lang} for lang in ("Spanish", "es-MX", "EN")])
    assert DatasetCard.load(hf_evtemp.build_dataset(source, tmp_path / "out") / "README.md").data.language == [
        "en",
        "es",
    ]


def test_a_rebuild_replaces_only_its_own_files(labelled, write_jsonl, tmp_path):
    folder = hf_evtemp.build_dataset(labelled, tmp_path / "out")
    (folder / "notes.txt").write_text("mine")
    hf_evtemp.build_dataset(write_jsonl([STRIKE | {"exhaustive": False}]), folder)
    assert sorted(path.name for path in folder.iterdir()) == ["README.md", "documents", "mentions", "notes.txt"]
    assert [path.name[:5] for path in (folder / "documents").iterdir()] == ["train"]
    with pytest.raises(EvtempError, match="give an empty folder"):
        hf_evtemp.build_dataset(labelled, tmp_path)


@pytest.mark.parametrize(
    ("files", "splits"),
    [
        (["train.jsonl", "dev.jsonl", "Test.jsonl"], {"train": 1, "validation": 1, "test": 1}),
        (["a.jsonl", "test/b.jsonl", "test/c.jsonl"], {"train": 1, "test": 2}),
        (["news-train.jsonl", "news-test.jsonl"], {"train": 1, "test": 1}),
        (["flood.jsonl", "nuclear-test.jsonl"], {"train": 2}),
    ],
)
def test_file_names_give_the_splits(write_jsonl, tmp_path, files, splits):
    (tmp_path / "test").mkdir()
    for name in files:
        write_jsonl([STRIKE], name)
    assert hf_evtemp.load_dataset(tmp_path).num_rows == splits
    assert hf_evtemp.load_dataset(tmp_path / "**/*.jsonl").num_rows == splits


def test_the_users_columns_stay_columns_and_half_an_emoji_keeps_the_offsets(write_jsonl):
    record = {"id": 7, "text": "\ud83d Go.", "year": 2020, "events": [{"start": 2, "end": 4}]}
    (row,) = hf_evtemp.load_dataset(write_jsonl([record]), split="train")
    assert (row["id"], row["year"], row["text"], row["events"][0]["status"]) == (7, 2020, "\ufffd Go.", None)


def test_unmarked_words_of_a_partly_labelled_text_are_unknown_tags(write_jsonl):
    rows = hf_evtemp.load_dataset(write_jsonl([STRIKE | {"exhaustive": False}]), "bio", split="train")
    assert rows[0]["tags"] == [None, rows.features["tags"].feature.str2int("B-EVENT"), None]
    assert [document.exhaustive for document in to_documents(rows)] == [False]


@pytest.mark.parametrize("by_id", [False, True])
def test_training_and_evaluation_take_a_dataset(hub, evtemp, labelled, tmp_path, by_id):
    source = str(hf_evtemp.build_dataset(labelled, tmp_path / "harbour"))
    if by_id:
        hf_evtemp.push(source, source := "org/harbour")
    loaded = load_source(DataSettings(path=source), tmp_path)
    assert loaded.train == list(hf_evtemp.read(labelled / "train.jsonl"))
    assert loaded.validation == list(hf_evtemp.read(labelled / "validation.jsonl"))
    assert loaded.describe()["dataset"] == (source if by_id else None)
    for split, options in [("test", []), ("train", ["--split", "train"])]:
        code, scores, message = evtemp("evaluate", source, "--json", *options)
        assert (code, scores) == evtemp("evaluate", labelled / f"{split}.jsonl", "--json")[:2]
        assert f"split '{split}'" in message
    assert len(list(hf_evtemp.read(source))) == 36


def test_a_corpus_trains_the_same_through_its_dataset(data, tmp_path):
    hf_evtemp.build_dataset(data / "torque", tmp_path / "built")
    ours = load_source(DataSettings(path="built", validation_share=0), tmp_path)
    theirs = load_source(DataSettings(corpus="torque", validation_share=0), data)
    assert digest(ours.train) == digest(theirs.train)
    assert [(document.lang, document.exhaustive) for document in ours.train] == [("en", False)]
    assert (ours.describe()["corpus"], ours.describe()["credit"]) == ("torque", theirs.describe()["credit"])


def test_one_parquet_file_of_a_dataset_reads_with_its_labels(labelled, tmp_path):
    (file,) = hf_evtemp.build_dataset(labelled, tmp_path / "out").glob("documents/test-*")
    assert list(hf_evtemp.read(file)) == list(hf_evtemp.read(labelled / "test.jsonl"))


@pytest.mark.parametrize(
    ("options", "old", "new", "message"),
    [
        (["--split", "dev"], "", "", "has no split 'dev', only train, validation, test"),
        (["--config", "words"], "", "", "has no config 'words', only documents, bio, mentions"),
        ([], "format_version: 1", "format_version: 2", "upgrade hf_evtemp"),
        ([], "path: documents/test", "path: ../test", "names files outside the dataset"),
        ([], "path: documents/test", "path: gone/test", "has no Parquet file at gone/test"),
        ([], "config_name:", "[", "does not list `configs`"),
    ],
)
def test_bad_datasets_get_one_line(evtemp, labelled, tmp_path, options, old, new, message):
    card = hf_evtemp.build_dataset(labelled, tmp_path / "out") / "README.md"
    card.write_text(card.read_text().replace(old, new))
    code, output, error = evtemp("evaluate", card.parent, *options)
    assert (code, output, error.count("\n")) == (1, "", 1)
    assert message in error


def test_a_damaged_file_and_an_unknown_id_get_one_line(hub, evtemp, labelled, tmp_path):
    (file,) = hf_evtemp.build_dataset(labelled, tmp_path / "out").glob("documents/test-*")
    shutil.copy(labelled / "test.jsonl", file)
    for source, message in [(tmp_path / "out", file.name), ("org/absent", "the Hub served no such dataset")]:
        code, _, error = evtemp("evaluate", source)
        assert (code, error.count("\n"), message in error) == (1, 1, True)


def test_public_corpora_score_as_their_source_files_do(public_data, evtemp, tmp_path):
    folder = hf_evtemp.build_dataset(public_data / "torque", tmp_path / "torque")
    scores = [json.loads(evtemp("evaluate", gold, "--json")[1]) for gold in (folder, public_data / "torque/dev.json")]
    assert scores[0] == scores[1]
