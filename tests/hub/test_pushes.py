import shutil

import datasets
import pytest
from huggingface_hub import DatasetCard, ModelCard, upload_file
from huggingface_hub.utils import httpx
from transformers import AutoModel, AutoTokenizer

import hf_evtemp
import hf_evtemp.auto
from hf_evtemp import EvtempError

SENTENCE = "Drivers will strike on Friday."


def card_of(hub, repo_id):
    return DatasetCard(hub.files(repo_id, "dataset")["README.md"].decode())


def test_a_model_folder_goes_up_without_what_lies_around_in_it(hub, evtemp, tmp_path):
    folder = shutil.copytree(hf_evtemp.model_path("depchain-lstm"), tmp_path / "model")
    belonging = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    belonging |= {"adapter/adapter_config.json", "adapter/adapter_model.safetensors"}
    strays = {".env", "checkpoints/state.pt", "checkpoint-5/model.safetensors", "train.jsonl", "notes.py", "keys.json"}
    strays |= {"parser/checkpoints/pos/last.pt", "parser/en/train.conllu", "adapter/.env", "training_args.bin"}
    for name in strays | belonging:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    code, output, message = evtemp("push", folder, "org/model")
    assert (code, output, hub.is_private("org/model")) == (0, f"{hub.url}/org/model\n", True)
    uploaded = set(hub.files("org/model"))
    assert {name for name in uploaded if not name.endswith(".py")} == belonging
    assert ("modeling_chain.py" in uploaded, "notes.py" in uploaded, ".env" in message) == (True, False, True)


def test_a_shipped_model_loads_by_id_and_new_weights_retire_the_old(hub, evtemp):
    hf_evtemp.push("depchain-lstm", "org/model")
    assert evtemp("push", "fast", "org/model")[0] == 0
    assert not any(name.startswith("parser/") for name in hub.files("org/model"))
    assert hf_evtemp.load("org/model")(SENTENCE) == hf_evtemp.load("fast")(SENTENCE)


def test_models_and_tokenizers_push_privately_from_python(hub, tmp_path):
    for auto in (AutoModel, AutoTokenizer):
        one = auto.from_pretrained(hf_evtemp.model_path("bilstm-crf"))
        one.push_to_hub("org/pushed")
        (tmp_path / ".env").touch()
        one.save_pretrained(tmp_path, push_to_hub=True, repo_id="org/saved")
    one.push_to_hub("org/open", private=False)
    assert [hub.is_private(f"org/{name}") for name in ("pushed", "saved", "open")] == [True, True, False]
    assert set(hub.files("org/saved")) == set(hub.files("org/pushed"))
    assert [event.text for event in hf_evtemp.load("org/pushed")("Gli operai protestano.").events] == ["protestano"]
    with pytest.raises(ValueError, match="org/open exists and is public"):
        one.push_to_hub("org/open")


def test_push_to_hub_leaves_out_what_lies_beside_a_parser(hub, tmp_path):
    folder = shutil.copytree(hf_evtemp.model_path("depchain-lstm"), tmp_path / "model")
    parser = {path.relative_to(folder).as_posix() for path in folder.glob("parser/**/*") if path.is_file()}
    (folder / "parser/en/train.conllu").touch()
    AutoModel.from_pretrained(folder).push_to_hub("org/model")
    assert {name for name in hub.files("org/model") if name.startswith("parser")} == parser


def test_a_card_that_was_edited_on_the_hub_outlasts_generated_ones(hub, tmp_path, caplog):
    model = AutoModel.from_pretrained(hf_evtemp.model_path("bilstm-crf"))

    def card():
        return ModelCard(hub.files("org/model")["README.md"].decode())

    def edit(text):
        upload_file(path_or_fileobj=text.encode(), path_in_repo="README.md", repo_id="org/model")

    hub.create("org/model", private=True)
    edit("---\nlicense: mit\n---\n")  # as the Hub's own form makes it
    model.push_to_hub("org/model", tags=["harbour"])
    assert (card().data.license, card().data.tags[-1]) == ("other", "harbour")
    hf_evtemp.push("fast", "org/model")
    assert "# fast" in card().text
    edit(card().content.replace("## Limits", "## My limits"))
    hf_evtemp.push("bilstm-crf", "org/model")
    model.push_to_hub("org/model", tags=["quay"])
    assert ("## My limits" in card().text, card().data.tags[-1], "is kept" in caplog.text) == (True, "quay", True)
    folder = shutil.copytree(hf_evtemp.model_path("bilstm-crf"), tmp_path / "model")
    (folder / "README.md").write_text("# Mine")
    hf_evtemp.push(folder, "org/model")
    assert card().text == "# Mine"


def test_only_the_public_option_reaches_a_public_repository(hub, evtemp, labelled):
    hub.create("org/old", "dataset", private=False)
    code, _, message = evtemp("push", labelled, "org/old")
    assert (code, hub.files("org/old", "dataset")) == (1, {})
    assert "exists and is public" in message
    for name in ("org/old", "org/new"):
        assert evtemp("push", labelled, name, "--public", "--license", "cc0-1.0")[0] == 0
        assert (hub.is_private(name, "dataset"), card_of(hub, name).data.license) == (False, "cc0-1.0")
    assert datasets.load_dataset("org/new", "bio").num_rows == {"train": 24, "validation": 6, "test": 6}


def test_notes_and_secrets_beside_the_data_stay_home(hub, labelled, tmp_path):
    corpus = shutil.copytree(labelled, tmp_path / "corpus")
    dataset = hf_evtemp.build_dataset(corpus, tmp_path / "dataset")
    built = {path.relative_to(dataset).as_posix() for path in dataset.rglob("*") if path.is_file()}
    (dataset / "documents/draft.parquet").touch()
    for folder in (corpus, dataset):
        (folder / ".env").write_text("KEY=1")
        (folder / "notes.txt").write_text("Call the harbour master.")
        (folder / "mail.csv").write_text("sender,text\nme,See you at the quay.\n")
        hf_evtemp.push(folder, f"org/{folder.name}")
        assert set(hub.files(f"org/{folder.name}", "dataset")) == built
        assert hf_evtemp.load_dataset(f"org/{folder.name}", split="train").num_rows == 24


def converted(source, path):
    hf_evtemp.write(hf_evtemp.read(source), path)
    return path


def saved(dataset, path):
    dataset.save_to_disk(path)
    return path


def exported(dataset, path):
    dataset.to_parquet(path)
    return path


def without_names(dataset):
    return dataset.map(lambda row: {"words": row["text"].split()}, remove_columns=dataset["train"].column_names)


PATHS = {
    "corpus folder": lambda data, tmp: data / "ldc",
    "one file, moved": lambda data, tmp: shutil.copy(data / "ldc/data/English/annotated-texts/a.txt", tmp),
    "converted": lambda data, tmp: converted(data / "ldc/data/Spanish", tmp / "plain.jsonl"),
    "eventi": lambda data, tmp: data / "elg",
    "part of eventi, renamed": lambda data, tmp: shutil.copy(next(data.glob("elg/**/terzo.xml")), tmp),
    "tempeval3 test": lambda data, tmp: data / "tempeval3/te3-platinum",
    "tempeval2, moved": lambda data, tmp: shutil.copytree(data / "tempeval2/test/espanol/key", tmp / "tables"),
    "torque, converted": lambda data, tmp: converted(data / "torque/dev.json", tmp / "plain.jsonl"),
    "dataset folder": lambda data, tmp: hf_evtemp.build_dataset(data / "tempeval2", tmp / "built"),
    "dataset, converted": lambda data, tmp: converted(
        hf_evtemp.build_dataset(data / "torque", tmp / "b"), tmp / "a.jsonl"
    ),
    "exported": lambda data, tmp: exported(hf_evtemp.load_dataset(data / "ldc", split="train"), tmp / "a.parquet"),
    "saved to disk": lambda data, tmp: saved(without_names(hf_evtemp.load_dataset(data / "ldc")), tmp / "saved"),
}


@pytest.mark.parametrize("way", PATHS)
def test_the_command_keeps_a_restricted_corpus_private(hub, evtemp, data, tmp_path, way):
    source = PATHS[way](data, tmp_path)
    hub.create("org/open", "dataset", private=False)
    for arguments in (["org/new", "--public"], ["org/open"], ["org/open", "--public"]):
        code, _, message = evtemp("push", source, *arguments)
        assert (code, "do not allow a public repository" in message) == (1, True), message
    assert (len(hub.repos), hub.files("org/open", "dataset"), hub.blobs) == (1, {}, {})
    assert evtemp("push", source, "org/new")[0] == 0
    assert hub.is_private("org/new", "dataset")
    assert "Restricted" in card_of(hub, "org/new").text


CHANGES = {
    "as loaded": lambda rows: rows,
    "mapped": without_names,
    "filtered": lambda rows: without_names(rows).filter(lambda row: True).shuffle(seed=0).with_format("numpy"),
    "selected": lambda rows: rows["train"].select([0]).select_columns("text").add_column("n", [1]),
    "split": lambda rows: without_names(rows)["train"].train_test_split(test_size=1),
    "one side": lambda rows: rows["train"].train_test_split(test_size=1)["test"].rename_column("text", "body"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_push_to_hub_keeps_a_restricted_corpus_private(hub, data, change):
    dataset = CHANGES[change](hf_evtemp.load_dataset(data / "ldc"))
    hub.create("org/open", "dataset", private=False)
    for repo_id, options in [("org/new", {"private": False}), ("org/open", {}), ("org/open", {"private": True})]:
        with pytest.raises(EvtempError, match="terms of eventstatus-en, eventstatus-es do not allow a public"):
            dataset.push_to_hub(repo_id, **options)
    assert (len(hub.repos), hub.blobs) == (1, {})
    dataset.push_to_hub("org/new")
    assert hub.is_private("org/new", "dataset")
    with pytest.raises(EvtempError, match="do not allow a public"):
        hf_evtemp.load_dataset("org/new").push_to_hub("org/open", private=False)


def test_datasets_that_the_user_puts_together_stay_restricted(hub, data):
    rows = hf_evtemp.load_dataset(data / "ldc", split="train").select_columns("text")
    with pytest.raises(EvtempError, match="nothing was uploaded"):
        datasets.DatasetDict(train=rows).push_to_hub("org/plain")
    with pytest.raises(EvtempError, match="do not allow a public"):
        hf_evtemp.push(
            datasets.concatenate_datasets([datasets.Dataset.from_dict({"text": ["Mine."]}), rows]), "org/plain"
        )
    assert hub.blobs == {}
    datasets.DatasetDict(train=rows).push_to_hub("org/closed", private=True)
    assert datasets.load_dataset("org/closed", split="train").num_rows == 2


def test_a_stated_license_frees_your_own_xml_and_no_known_corpus(hub, evtemp, data, labelled, tmp_path):
    hf_evtemp.write(hf_evtemp.read(labelled / "test.jsonl"), tmp_path / "own", format="timeml")
    assert "state its license" in evtemp("push", tmp_path / "own", "org/own", "--public")[2]
    hf_evtemp.load_dataset(tmp_path / "own", license="mit").push_to_hub("org/own", private=False)
    assert (hub.is_private("org/own", "dataset"), card_of(hub, "org/own").data.license) == (False, "mit")
    assert evtemp("push", data / "tempeval3/te3-platinum", "org/theirs", "--public", "--license", "mit")[0] == 1


def test_a_column_of_the_users_own_neither_hides_a_corpus_nor_is_lost(hub, write_jsonl):
    row = {"text": "It sank.", "source_corpus": "my notes", "events": [{"start": 3, "end": 7}]}
    hf_evtemp.push(write_jsonl([row]), "org/own", private=False, license="mit")
    assert hf_evtemp.load_dataset("org/own")["train"][0]["source_corpus"] == "my notes"
    assert card_of(hub, "org/own").data.license == "mit"
    with pytest.raises(EvtempError, match="terms of tempeval3"):
        hf_evtemp.push(write_jsonl([row | {"id": "wsj_0001"}]), "org/theirs", private=False)


def test_configs_and_pull_requests_work_as_in_datasets(hub, data):
    hf_evtemp.load_dataset(data / "torque").push_to_hub("org/torque", "documents")
    hf_evtemp.load_dataset(data / "torque", "mentions", split="test").push_to_hub("org/torque", "mentions")
    assert list(datasets.load_dataset("org/torque", "mentions")["test"]["label"]) == [2]
    assert card_of(hub, "org/torque").text.count("Ning et al.") == 1
    commit = hf_evtemp.load_dataset(data / "torque").push_to_hub("org/review", create_pr=True)
    assert hub.files("org/review", "dataset") == {}
    assert b"Ning et al." in hub.files("org/review", "dataset", commit.pr_revision)["README.md"]


def test_a_proxy_that_refuses_gets_one_line(hub, evtemp, monkeypatch):
    def refuse(*_):
        raise httpx.ProxyError("403 Forbidden")

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", refuse)
    for arguments in (["tag", "--text", "Hello", "--model", "org/a"], ["evaluate", "org/a"], ["push", "fast", "org/a"]):
        code, _, error = evtemp(*arguments)
        assert (code, error.count("\n"), "the Hub" in error) == (1, 1, True), error


def test_mistakes_get_one_line_and_create_nothing(hub, evtemp, labelled, tmp_path, monkeypatch):
    (tmp_path / "diary.txt").write_text("Not for anyone.")
    for arguments, message in [
        (["quick", "org/a"], "no such file or folder"),
        ([tmp_path, "org/a"], "neither a model, a dataset nor a corpus"),
        ([labelled, "a/b/c"], "Repo id must be"),
        (["fast", "org/a", "--license", "mit"], "is for a corpus's own files"),
        (["metric", "org/v1.0"], "without a dot"),
    ]:
        code, _, error = evtemp("push", *arguments)
        assert (code, error.count("\n"), message in error) == (1, 1, True), error
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    assert "hf auth login" in evtemp("push", labelled, "org/a")[2]
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "cannot reach the Hub" in evtemp("push", labelled, "org/a")[2]
    assert hub.repos == {}
