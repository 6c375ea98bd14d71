"""Which mixed precision a run uses: Accelerate's `--mixed_precision` if it is given, or else the recipe's."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from ..errors import EvtempError

_DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": None}


def has_bf16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def chosen_precision(device: torch.device, precision: str) -> str:
    """One of bf16, fp16 and fp32, for a recipe's `precision`."""
    # The launcher also says "no" when it was told nothing.
    launched = os.environ.get("ACCELERATE_MIXED_PRECISION", "no").lower()
    if launched == "no":
        return precision if precision != "auto" else "bf16" if has_bf16(device) else "fp32"
    if launched not in _DTYPES or (launched, device.type) == ("fp16", "cpu"):
        raise EvtempError(f"cannot train in {launched} on {device.type}: give --mixed_precision bf16, or fp16 on a GPU")
    return launched


def uses_bf16(device: torch.device, precision: str) -> bool:
    return chosen_precision(device, precision) == "bf16"


@contextmanager
def autocast(device: torch.device, precision: str) -> Iterator[None]:
    """Mixed precision for one run. Accelerate's own setting is fixed for the life of a process."""
    dtype = _DTYPES[chosen_precision(device, precision)]
    with ExitStack() as stack:
        stack.enter_context(torch.autocast(device.type, dtype, enabled=dtype is not None))
        if dtype and device.type == "cpu" and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
            # On an older CPU, torch would hand an LSTM to a oneDNN kernel that does not exist.
            stack.enter_context(torch.backends.mkldnn.flags(enabled=False, allow_tf32=None))
        yield
