"""Find a model by name, folder or Hub id, and make its tagger."""

import importlib
import json
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import EvtempError, InputError
from ..models.heads import FORMAT_VERSION
from .source import ModelSource
from .tagger import Tagger

DEFAULT_MODEL = "fast"

_SHIPPED = Path(__file__).parent.parent / "pretrained"
# By model_type, the module whose `load_engine` and `engine_for` run it; imported late, as most need torch.
_ENGINES = {
    "evtemp-joint": ".joint",
    "evtemp-chain": ".chain",
    "evtemp-bilstm-crf": ".bilstm_crf",
}


def shipped_models() -> list[str]:
    return sorted(config.parent.name for config in _SHIPPED.glob("*/config.json"))


def model_path(model: str | PathLike[str] = DEFAULT_MODEL) -> str:
    """The folder of a shipped model, a local model, or a Hub model, which is downloaded once."""
    if isinstance(model, str) and model in shipped_models():
        return str(_SHIPPED / model)
    if Path(model).is_dir():
        return str(model)
    if isinstance(model, str) and re.fullmatch(r"\w[\w.-]*/[\w.-]+", model) and not Path(model).parent.is_dir():
        return _download(model)
    shipped = ", ".join(shipped_models())
    raise EvtempError(f"unknown model {str(model)!r}: give a shipped name ({shipped}), a folder or a Hub id")


def _download(repo_id: str) -> str:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars, httpx

    try:
        # The config alone first, so that a model of another kind costs no long download.
        # Unlike hf_hub_download, this does not retry for half a minute when there is no network.
        with disable_progress_bars():
            read_config(Path(snapshot_download(repo_id, allow_patterns="config.json")), name=repo_id)
        return snapshot_download(repo_id, ignore_patterns=["*.py"])
    except EvtempError:
        raise
    except (OSError, ValueError, httpx.TransportError):
        raise EvtempError(f"unknown model {repo_id!r}: it is not a folder, and the Hub did not serve it") from None


def read_config(folder: Path, *, name: str | None = None) -> dict[str, Any]:
    try:
        config = json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError):
        raise InputError(name or folder, None, "not a model folder: it has no readable config.json") from None
    if not isinstance(config, dict) or str(config.get("model_type")) not in _ENGINES:
        raise InputError(name or folder, None, "not an hf_evtemp model, by the model_type in its config.json")
    if (version := config.get("format_version")) not in range(1, FORMAT_VERSION + 1):
        message = f"has format version {version}, and this release reads up to {FORMAT_VERSION}; upgrade hf_evtemp"
        raise InputError(name or folder, None, message)
    return config


def load(
    model: str | PathLike[str] = DEFAULT_MODEL,
    *,
    device: str = "cpu",
    workers: int | None = None,
    parser: str | None = None,
) -> Tagger:
    """A tagger for a shipped name, a folder or a Hub id.

    `workers` limits the CPU cores that it uses. `parser` replaces the parser of a model that reads syntax.
    """
    if workers is not None and workers < 1:
        raise EvtempError(f"workers must be at least 1, not {workers}")
    folder = Path(model_path(model))
    config = read_config(folder)
    options = _parser_option(config, parser, str(model))
    source = ModelSource(str(folder.resolve()), device=device, workers=workers, parser=parser)
    engine = _engines(config).load_engine(folder, config, device=device, workers=workers, **options)
    return Tagger(engine, config, source=source)


def tagger_for(model: Any, tokenizer: Any, *, parser: str | None = None) -> Tagger:
    """A tagger for a model that is in memory, in evaluation mode."""
    config = model.config.to_dict()
    if config["model_type"] not in _ENGINES:
        raise EvtempError(f"a {config['model_type']} model is not one of hf_evtemp's")
    if tokenizer is None:
        raise EvtempError("give the model's tokenizer too")
    options = _parser_option(config, parser, model.name_or_path)
    if folder := _folder_with_the_same_export(model, tokenizer):
        return Tagger(load(folder).engine, config)
    return Tagger(_engines(config).engine_for(model, tokenizer, **options), config)


def _folder_with_the_same_export(model: Any, tokenizer: Any) -> Path | None:
    """A joint model that is as it was loaded runs from its folder's int8 graph, which may take a minute to make."""
    exported = model.config.model_type == "evtemp-joint" and model.device.type == "cpu"
    return model.unchanged_folder() if exported and tokenizer.name_or_path == model.name_or_path else None


def _engines(config: Mapping[str, Any]) -> ModuleType:
    return importlib.import_module(_ENGINES[config["model_type"]], __package__)


def _parser_option(config: Mapping[str, Any], parser: str | None, name: str) -> dict[str, str]:
    if parser is not None and "parser_scheme" not in config:
        raise EvtempError(f"the model {name!r} uses no parser")
    return {} if parser is None else {"parser": parser}
