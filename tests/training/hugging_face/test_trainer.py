"""Every architecture under the Auto classes and the stock Trainer."""

import pytest
import torch
import transformers
from datasets import ClassLabel, Dataset, List
from transformers import (
    AutoConfig,
    AutoModel,
    AutoTokenizer,
    DataCollatorForTokenClassification,
    DataCollatorWithPadding,
    Trainer,
    TrainingArguments,
    pipeline,
)

import hf_evtemp
from hf_evtemp import Document, Event, EvtempError
from hf_evtemp.auto import encode_dataset
from hf_evtemp.tagging.passage import Passage
from hf_evtemp.training.bilstm_crf_examples import allowed_tags
from hf_evtemp.training.joint_examples import gold_labels


def load(folder, **options):
    return AutoModel.from_pretrained(folder, **options), AutoTokenizer.from_pretrained(folder)


def make_trainer(model, tokenizer, rows, folder, **settings):
    settings = {"num_train_epochs": 4, "save_strategy": "no"} | settings
    arguments = TrainingArguments(folder, learning_rate=0.02, use_cpu=True, disable_tqdm=True, **settings)
    return Trainer(model, arguments, train_dataset=rows, eval_dataset=rows, processing_class=tokenizer)


def test_the_fitting_auto_class_loads_it_and_names_its_logits(architecture, untrained):
    folder, task = untrained(architecture), "Sequence" if architecture.startswith("chain") else "Token"
    model = getattr(transformers, f"AutoModelFor{task}Classification").from_pretrained(folder)
    assert type(model) is type(AutoModel.from_pretrained(folder))
    names = list(AutoConfig.from_pretrained(folder).id2label.values())
    assert len(names) == len(set(names)) == (3 if task == "Sequence" else 15)
    assert not list(folder.rglob("*.bin"))


def test_trainer_trains_evaluates_saves_and_reloads(architecture, untrained, gold, tmp_path):
    model, tokenizer = load(untrained(architecture))
    rows = encode_dataset(Dataset.from_list([document.to_dict() for document in gold]), model, tokenizer)
    trainer = make_trainer(model, tokenizer, rows, tmp_path / "run")
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    trained = trainer.predict(rows)
    assert len(rows) == len(gold) and trained.metrics["test_loss"] < before / 2
    trainer.save_model(tmp_path / "saved")
    again = make_trainer(*load(tmp_path / "saved"), rows, tmp_path / "run").predict(rows)
    torch.testing.assert_close(again.predictions, trained.predictions)
    tagged = list(hf_evtemp.load(tmp_path / "saved").pipe(gold, given_spans=True))
    piped = pipeline("event-tagging", model=model, tokenizer=tokenizer)(gold, given_spans=True)
    assert piped == [[event.to_dict() for event in document.events] for document in tagged]
    label = "event_class" if architecture == "bilstm-crf" else "status"
    right = [getattr(a.events[0], label) == getattr(b.events[0], label) for a, b in zip(tagged, gold, strict=True)]
    assert sum(right) > 0.7 * len(gold)


def test_trainer_resumes_adapters_that_are_kept_apart(untrained, gold, tmp_path):
    def train(**resuming):
        model, tokenizer = load(untrained("joint-adapters"), merge_adapters=False)
        rows = encode_dataset(gold[:24], model, tokenizer)
        make_trainer(model, tokenizer, rows, tmp_path, num_train_epochs=2, save_strategy="epoch").train(**resuming)
        return model.state_dict()

    whole = train()
    torch.testing.assert_close(train(resume_from_checkpoint=str(tmp_path / "checkpoint-3")), whole)
    assert all(weight.any() for name, weight in whole.items() if "lora_B" in name)


@pytest.mark.parametrize("name", ["joint-bilstm", "bilstm-crf"])
def test_label_ids_work_as_for_any_token_classifier(name, untrained):
    model, tokenizer = load(untrained(name))
    rows = [dict(tokenizer("Pilots will strike."), labels=[0, -100, 1, 0]), dict(tokenizer("Say"), labels=[1])]
    batch = DataCollatorForTokenClassification(tokenizer)(rows)
    weights = torch.zeros(2, 4, 15)
    weights[[0, 0, 0, 1], [0, 2, 3, 0], [0, 1, 0, 1]] = 1
    loss = model(**batch).loss
    assert loss > 0 and torch.isclose(loss, model(**{**batch, "labels": weights}).loss)


@pytest.mark.parametrize("collator", [DataCollatorForTokenClassification, DataCollatorWithPadding])
@pytest.mark.parametrize("name", ["joint-bilstm", "bilstm-crf"])
def test_encoded_rows_keep_every_label_through_the_stock_collators(name, collator, untrained):
    model, tokenizer = load(untrained(name))
    documents = [
        Document(0, "Pilots will strike here.", [Event(12, 23, event_class="STATE", status="FUTURE", negated=False)]),
        Document(1, "Miners hope", [Event(7, 11, status="PAST")], exhaustive=False),
    ]
    batch = collator(tokenizer)(list(encode_dataset(documents, model, tokenizer)))
    targets = torch.zeros(2, 5, 15)
    for row, document in zip(targets, documents, strict=True):
        known = gold_labels(Passage([document], pack_words=0), model.config.outputs)
        row[: len(known)] = torch.tensor(allowed_tags(known, classes=7) if name == "bilstm-crf" else known)
    inputs = tokenizer([document.text for document in documents], return_tensors="pt")
    torch.testing.assert_close(model(**batch).loss, model(**inputs, labels=targets).loss)
    assert [model.config.id2label[int(label)][0] for label in batch["labels"][0]] == list("OOBIO")


def test_trainer_takes_rows_that_the_user_has_padded(architecture, untrained, tmp_path):
    model, tokenizer = load(untrained(architecture))
    row = dict(tokenizer("Pilots will strike", padding="max_length", max_length=4))
    row |= {"label": 2, "head_ids": [2, 2, -1, 0]} if architecture.startswith("chain") else {"labels": [0, 0, 1, -100]}
    trainer = make_trainer(model, None, Dataset.from_list([row] * 4), tmp_path)  # no tokenizer: the default collator
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < before


@pytest.mark.parametrize("name", ["joint-bilstm", "chain-lstm", "bilstm-crf"])
def test_other_labels_than_the_models_are_refused(name, untrained):
    for options in ({"num_labels": 5}, {"id2label": {0: "O", 1: "B-X", 2: "I-X"}}):
        with pytest.raises(ValueError, match="leave out num_labels and id2label"):
            AutoModel.from_pretrained(untrained(name), **options)
    own = AutoConfig.from_pretrained(untrained(name))
    model, tokenizer = load(untrained(name), num_labels=own.num_labels, id2label=own.id2label, label2id=own.label2id)
    if not name.startswith("chain"):
        with pytest.raises(ValueError, match="neither -100 nor one of the 15"):
            model(**tokenizer("Say", return_tensors="pt"), labels=torch.tensor([[15]]))


@pytest.mark.parametrize("name", ["joint-bilstm", "chain-lstm", "bilstm-crf"])
def test_outputs_come_as_tuples_on_request(name, untrained):
    model, tokenizer = load(untrained(name))
    inputs = tokenizer(["Pilots will strike", "Say"], return_tensors="pt")
    as_tuple = (
        model(*inputs.values(), return_dict=False) if name != "bilstm-crf" else model(**inputs, return_dict=False)
    )
    assert type(as_tuple) is tuple and torch.equal(as_tuple[0], model(**inputs, return_dict=True).logits)


def test_a_stray_inside_tag_begins_an_event(untrained):
    model, tokenizer = load(untrained("bilstm-crf"))

    def loss(*tags):
        labels = torch.tensor([[model.config.label2id[tag] for tag in tags]])
        return model(**tokenizer("a b c", return_tensors="pt"), labels=labels).loss

    assert loss("I-STATE", "I-STATE", "I-REPORTING") == loss("B-STATE", "I-STATE", "B-REPORTING") < 100
    assert loss("B-STATE", "I-STATE", "O") != loss("B-STATE", "B-STATE", "O")


def test_a_long_document_is_encoded_to_its_last_word(untrained):
    model, tokenizer = load(untrained("joint-encoder"))
    text = "here " * 1000 + "strike"
    rows = encode_dataset({"train": [Document(0, text, [Event(5000, 5006, status="PAST")])]}, model, tokenizer)["train"]
    labels = [model.config.id2label[label] for row in rows["labels"] for label in row if label != -100]
    assert labels == ["O"] * 1000 + ["B"] and rows["extra_targets"][-1][-1][model.config.label2id["PAST"]] == 1
    with pytest.raises(ValueError, match="truncation=True"):
        model(**tokenizer(text, return_tensors="pt"))


def test_rows_of_tokens_and_tag_ids_are_encoded_by_their_names(untrained):
    model, tokenizer = load(untrained("bilstm-crf"))
    rows = Dataset.from_dict({"tokens": [["Pilots", "hope"]], "ner_tags": [[1, 0]]})
    rows = rows.cast_column("ner_tags", List(ClassLabel(names=["B-I_STATE", "O"])))
    (labels,) = encode_dataset(rows, model, tokenizer)["labels"]
    assert [model.config.id2label[label] for label in labels] == ["O", "B-I_STATE"]


def test_bad_or_missing_labels_are_refused(untrained):
    model, tokenizer = load(untrained("joint-bilstm"))
    with pytest.raises(EvtempError, match="document 1: unknown status 'SOON'"):
        events = [{"start": 0, "end": 3, "status": "SOON"}]
        encode_dataset([{"text": "x"}, {"text": "Say", "events": events}], model, tokenizer)
    with pytest.raises(EvtempError, match="nothing to learn"):
        encode_dataset([{"text": "Unlabelled."}], model, tokenizer)
