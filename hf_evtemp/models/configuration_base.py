from dataclasses import field

from transformers import PreTrainedConfig

from .heads import FORMAT_VERSION


class EvtempConfig(PreTrainedConfig):
    """What the config of every model states, so that the tagger knows what to ask of it."""

    format_version: int = FORMAT_VERSION
    languages: list[str] = field(default_factory=list)  # empty: not recorded, so none is refused
    outputs: list[str] = field(default_factory=lambda: ["extent", "class", "status", "negation"])
    event_classes: list[str] = field(
        default_factory=lambda: ["OCCURRENCE", "STATE", "I_STATE", "I_ACTION", "REPORTING", "ASPECTUAL", "PERCEPTION"]
    )
    statuses: list[str] = field(default_factory=lambda: ["PAST", "ONGOING", "FUTURE"])
