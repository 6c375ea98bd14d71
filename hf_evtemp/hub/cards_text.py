"""The parts of a model's card that follow from its config: what it is, its use and its limits."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_LANGUAGES = {"en": "English", "es": "Spanish", "it": "Italian"}
_EXAMPLES = {
    "en": "Drivers will strike on Friday.",
    "it": "Il sindacato ha annunciato uno sciopero.",
    "es": "La huelga terminó ayer.",
}
_CHAIN = "will launch describing their protest"
_OUTPUTS = {
    "extent": "extent",
    "class": "TimeML class",
    "status": "status (PAST, ONGOING or FUTURE)",
    "negation": "negation",
}
_ENCODERS = {"lstm": "an LSTM", "cnn": "a CNN", "tree-lstm": "a tree-LSTM"}
_CONTEXTS = {"chain": "dependency chain", "window": "window of words", "tree": "parsed sentence"}

_USE = """## Use

With the `hf_evtemp` package, on texts of any length:

```python
import hf_evtemp

print(hf_evtemp.load("{name}")("{text}").events)
```

After `import hf_evtemp.auto`, transformers' Auto classes and `pipeline("event-tagging")` load it too. Without the
package, a saved or pushed copy runs from the code in its folder, and gives {logits}:

```python
from transformers import AutoModel, AutoTokenizer

model = AutoModel.from_pretrained("FOLDER_OR_HUB_ID", trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained("FOLDER_OR_HUB_ID", trust_remote_code=True)
output = model(**tokenizer("{words}", return_tensors="pt"))
print(output.probabilities, model.config.id2label)
```
"""


def as_text(value: object) -> str:
    """A name from the user's files, which Markdown must not read as markup."""
    return re.sub(r"([\\`*\[\]<>|&]|(?<!\w)_)", r"\\\1", " ".join(str(value).split()))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([as_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def listed(items: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def summary_of(config: Mapping[str, Any]) -> str:
    languages = listed([_LANGUAGES.get(code) or as_text(code) for code in config["languages"]], "or")
    outputs = listed([_OUTPUTS[output] for output in config["outputs"]])
    return f"Gives the {outputs} of each event in {languages} text.".replace("  ", " ")


def describe_network(config: Mapping[str, Any], *, has_parser: bool) -> str:
    bilstm = f"{config.get('num_hidden_layers')}×{config.get('hidden_size')} BiLSTM"
    if config["model_type"] == "evtemp-chain":
        network = f"It is {_ENCODERS[config['encoder']]} over a mention's {_CONTEXTS[config['context']]}."
        parser = " `parser/` is the Stanza pipeline that reads the raw text." if has_parser else ""
        return f"{network}{parser} Mentions that you do not give come from the `fast` model."
    if config["model_type"] == "evtemp-bilstm-crf":
        return f"It is a {bilstm} and a CRF, over {config['embedding_size']}-dimensional word vectors and characters."
    if source := config.get("adapted_encoder"):
        return (
            f"It is a set of heads and low-rank adapters for the encoder {as_text(source['name'])}, which is fetched "
            "on first use. Loading it needs `peft`."
        )
    if encoder := config["encoder_config"]:
        return f"It is a set of heads on a fine-tuned {as_text(encoder['model_type'])} encoder."
    return f"It is a {bilstm} over {config['embedding_size']}-dimensional vectors of word pieces."


def use_section(config: Mapping[str, Any], shipped_name: str | None) -> str:
    text = next((text for code, text in _EXAMPLES.items() if code in config["languages"]), _EXAMPLES["en"])
    by_word = config["model_type"] != "evtemp-chain"
    return _USE.format(
        name=shipped_name or "FOLDER_OR_HUB_ID",
        text=text,
        words=text if by_word else _CHAIN,
        logits="each word's label probabilities" if by_word else "the status of a mention whose context words you pass",
    )


def limits_section(config: Mapping[str, Any], own: str) -> str:
    outputs = config["outputs"]
    missing = listed([name for name in ("class", "status", "negation") if name not in outputs], "or")
    limits = [
        f"It gives no {missing}." if missing and "extent" in outputs else "",
        "What counts as an event follows the guidelines of its training corpora." if "extent" in outputs else "",
        "Status is as of when the text was written. The model sees no dates." if "status" in outputs else "",
        "It reports what a text says, not what happened, and may do worse on text unlike its training data.",
    ]
    return "## Limits\n\n" + "".join(f"- {limit}\n" for limit in limits if limit) + f"\n{own}"
