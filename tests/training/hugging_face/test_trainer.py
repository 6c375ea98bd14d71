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
    Trainer,
    TrainingArguments,
    pipeline,
)

import hf_evtemp
from hf_evtemp import Document, Event, EvtempError
from hf_evtemp.auto import encode_dataset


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
    labels = torch.cat([torch.tensor(row) for row in rows["labels"]]).sum(0)
    assert {model.config.id2label[i]: int(n) for i, n in enumerate(labels) if n} == {"O": 1000, "B": 1, "PAST": 1}
    with pytest.raises(ValueError, match="truncation=True"):
        model(**tokenizer(text, return_tensors="pt"))


def test_rows_of_tokens_and_tag_ids_are_encoded_by_their_names(untrained):
    model, tokenizer = load(untrained("bilstm-crf"))
    rows = Dataset.from_dict({"tokens": [["Pilots", "hope"]], "ner_tags": [[1, 0]]})
    rows = rows.cast_column("ner_tags", List(ClassLabel(names=["B-I_STATE", "O"])))
    (allowed,) = encode_dataset(rows, model, tokenizer)["labels"]
    assert [model.config.id2label[word.index(True)] for word in allowed] == ["O", "B-I_STATE"]


def test_bad_or_missing_labels_are_refused(untrained):
    model, tokenizer = load(untrained("joint-bilstm"))
    with pytest.raises(EvtempError, match="document 1: unknown status 'SOON'"):
        events = [{"start": 0, "end": 3, "status": "SOON"}]
        encode_dataset([{"text": "x"}, {"text": "Say", "events": events}], model, tokenizer)
    with pytest.raises(EvtempError, match="nothing to learn"):
        encode_dataset([{"text": "Unlabelled."}], model, tokenizer)
