from dataclasses import field
from typing import Any

from transformers import PreTrainedConfig

from .heads import FORMAT_VERSION
from .pushing import PrivatePushMixin

IGNORED = -100  # the label id of a word that gives no loss, as everywhere in transformers


class EvtempConfig(PrivatePushMixin, PreTrainedConfig):  # type: ignore[misc]
    """What the config of every model states, so that the tagger knows what to ask of it."""

    _auto_class = "AutoConfig"  # saving then copies the code, for those who lack this package
    keys_to_ignore_at_inference = ["probabilities"]  # noqa: RUF012

    format_version: int = FORMAT_VERSION
    languages: list[str] = field(default_factory=list)  # empty: not recorded, so none is refused
    outputs: list[str] = field(default_factory=lambda: ["extent", "class", "status", "negation"])
    event_classes: list[str] = field(
        default_factory=lambda: ["OCCURRENCE", "STATE", "I_STATE", "I_ACTION", "REPORTING", "ASPECTUAL", "PERCEPTION"]
    )
    statuses: list[str] = field(default_factory=lambda: ["PAST", "ONGOING", "FUTURE"])

    def __post_init__(self, **kwargs: Any) -> None:
        self.id2label = dict(enumerate(self.logit_names))
        self.label2id = {name: index for index, name in enumerate(self.logit_names)}
        super().__post_init__(**kwargs)

    @property
    def logit_names(self) -> list[str]:
        """By default those of all four `heads`."""
        return ["O", "B", "I", *self.event_classes, *self.statuses, "AFFIRMED", "NEGATED"]
