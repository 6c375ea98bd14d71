"""What every model shares: loading and saving a complete folder."""

import importlib
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.utils import CONFIG_NAME, cached_file

from .configuration_base import EvtempConfig
from .provenance import PARSER_FOLDER, RECORD, SCORES, Provenance, read_json, replace_card
from .pushing import PrivatePushMixin

HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")

_NO_BEARING_ON_SCORES = {"adapted_encoder", "format_version", *(field.name for field in fields(PreTrainedConfig))}


@torch.no_grad()
def checksums(model: nn.Module) -> list[int]:
    """Of each parameter's bits, the same on every device."""
    weights = (w for w in model.parameters() if not w.is_meta)
    bits = (weight.float().view(torch.int32).flatten() for weight in weights)
    # The second sum changes when values only trade places.
    return [int(part.sum(dtype=torch.int32)) for values in bits for part in (values, values[::7])]


def class_reference(kind: type) -> str:
    """As an `auto_map` names a class among a folder's code files."""
    return f"{kind.__module__.rpartition('.')[2]}.{kind.__name__}"


class _WithProvenance(PreTrainedModel):
    _auto_class: Any = "AutoModel"  # saving then copies the code, for those who lack this package
    task_class: str  # the name of the AutoModelFor… that loads it

    def __init__(self, config: EvtempConfig) -> None:
        super().__init__(config)
        if list(map(str, (config.id2label or {}).values())) != config.logit_names:
            raise ValueError(
                f"this model's labels are {', '.join(config.logit_names)}: leave out num_labels and id2label, and "
                "take label ids from config.label2id or from hf_evtemp.auto.encode_dataset"
            )
        self.provenance = Provenance()
        self._folder: Path | None = None
        self._recorded_stamp: set[tuple[Path, int]] = set()
        self._recorded_checksums: list[int] = []
        self._recorded_settings: dict[str, Any] = {}

    @classmethod
    def auto_map(cls) -> dict[str, str]:
        own = dict.fromkeys(("AutoModel", cls.task_class), class_reference(cls))
        return {"AutoConfig": class_reference(cls.config_class), **own}  # type: ignore[arg-type]

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:  # type: ignore[override]
        hub_options = {name: kwargs[name] for name in HUB_OPTIONS if name in kwargs}
        loaded: Any = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        if pretrained_model_name_or_path is not None:
            folder = _complete_folder(str(pretrained_model_name_or_path), **hub_options)
            model.provenance, model._folder = Provenance.read(folder), folder.resolve()
            model._recorded_settings = read_json(folder / CONFIG_NAME) or {}
            model._record_as_loaded()
        return loaded

    def save_pretrained(self, save_directory: Any, is_main_process: bool = True, *args: Any, **kwargs: Any) -> None:  # type: ignore[override]
        """Also writes the code, the training record, the parser and the card."""
        folder = Path(save_directory)
        if folder.is_file():
            raise NotADirectoryError(f"{folder} is a file; a model is saved in a folder")
        self.config.auto_map = self.auto_map()
        super().save_pretrained(save_directory, is_main_process, *args, **kwargs)
        if not self.should_save_on_this_rank(is_main_process):
            return
        changed = self._has_changed()
        (self.provenance.after_change() if changed else self.provenance).write(folder)
        if __package__ == "hf_evtemp.models":
            # By name, since a folder's copy of this file must load without the package.
            importlib.import_module("hf_evtemp.hub.cards").write_card(folder)
        elif changed:
            replace_card(folder, None)

    def unchanged_folder(self) -> Path | None:
        """The folder that it was loaded from, while both still hold the same model."""
        return self._folder if self._recorded_stamp == _stamp(self._folder) and not self._has_changed() else None

    def _record_as_loaded(self) -> None:
        self._recorded_checksums, self._recorded_stamp = checksums(self), _stamp(self._folder)

    def _has_changed(self) -> bool:
        names = {field.name for field in fields(self.config)} - _NO_BEARING_ON_SCORES
        return checksums(self) != self._recorded_checksums or any(
            getattr(self.config, name) != value for name, value in self._recorded_settings.items() if name in names
        )


class EvtempModel(PrivatePushMixin, _WithProvenance):  # type: ignore[misc]
    """Called with `labels`, a subclass returns a `loss`."""

    def loss_terms(self, input_ids: Tensor) -> Tensor | int:
        """How many terms a batch's loss is the mean of."""
        return len(input_ids)


def _stamp(folder: Path | None) -> set[tuple[Path, int]]:
    """When its config and weights were last written."""
    patterns = (CONFIG_NAME, "*.safetensors", "adapter/*.safetensors")
    return {(path, path.stat().st_mtime_ns) for p in patterns for path in folder.glob(p)} if folder else set()


def _complete_folder(name: str, *, subfolder: str = "", revision: str | None = None, **options: Any) -> Path:
    """A model's folder. For a Hub id that is in the cache, where transformers puts only the config and weights."""
    if Path(name).is_dir():
        return Path(name, subfolder)
    options.pop("force_download", None)
    config = cached_file(name, CONFIG_NAME, subfolder=subfolder, revision=revision, **options)
    folder = Path(str(config)).parent
    commit = folder.parts[-1 - len(Path(subfolder).parts)]
    wanted = [Path(subfolder, pattern).as_posix() for pattern in (RECORD, SCORES, f"{PARSER_FOLDER}/*")]
    snapshot_download(name, revision=commit, allow_patterns=wanted, **options)
    return folder
