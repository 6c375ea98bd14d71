"""A moving average of the weights, which can score better than the last step's."""

from collections.abc import Iterator
from contextlib import contextmanager

from torch import nn

from .checkpoint import Progress, trainable_weights


def update_average(progress: Progress, model: nn.Module, decay: float) -> None:
    progress.averaged_steps += 1
    share = (1 - decay) / (1 - decay**progress.averaged_steps)  # corrected as in Adam: the first weights fade at once
    for name, weight in trainable_weights(model).items():
        average = progress.average[name].to(weight.device) if name in progress.average else weight.clone()
        progress.average[name] = average.lerp_(weight, share)


@contextmanager
def averaged(progress: Progress, model: nn.Module) -> Iterator[None]:
    """Within it the model has the averaged weights, if any are kept."""
    current = {name: weight.clone() for name, weight in trainable_weights(model).items() if name in progress.average}
    model.load_state_dict(progress.average, strict=False)
    yield
    model.load_state_dict(current, strict=False)
