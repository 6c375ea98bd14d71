"""Load and run a model with torch."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from transformers import AutoModel, AutoTokenizer, PreTrainedModel
from transformers.utils import logging as transformers_logging

from ..errors import EvtempError, InputError
from ..models import registry  # noqa: F401


def load_pretrained(folder: Path, *, device: str, workers: int | None, **options: Any) -> tuple[Any, Any]:
    """The folder's model, on the device and ready to infer, and its tokenizer."""
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise EvtempError(f"cannot use device {device!r}: {str(error).splitlines()[0][:120]}") from None
    if workers:
        torch.set_num_threads(workers)
    shows_progress = transformers_logging.is_progress_bar_enabled()
    transformers_logging.disable_progress_bar()
    try:
        model, report = AutoModel.from_pretrained(
            folder,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            **options,
        )
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(folder, None, f"cannot load the model: {str(error).splitlines()[0]}") from None
    finally:
        if shows_progress:
            transformers_logging.enable_progress_bar()
    if report["missing_keys"]:
        raise InputError(folder, None, f"its weights lack {min(report['missing_keys'])}")
    return model.to(device).eval(), tokenizer


class TorchNetwork:
    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model

    def __call__(self, batches: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        return map(self._run, batches)

    @torch.no_grad()
    def _run(self, ids: np.ndarray) -> np.ndarray:
        output = self._model(torch.as_tensor(ids, dtype=torch.long, device=self._model.device))
        return output.probabilities.float().cpu().numpy()
