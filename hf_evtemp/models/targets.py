"""The labels that a token classifier takes, as one weight for each word and logit."""

from torch import Tensor, nn

from .configuration_base import IGNORED


def label_weights(labels: Tensor, extra_targets: Tensor | None, width: int) -> Tensor:
    """[batch, words, width], from `labels` of that shape or from [batch, words] ids, plus any `extra_targets`."""
    if labels.dim() == 2:
        known = labels != IGNORED
        if (known & ((labels < 0) | (labels >= width))).any():
            raise ValueError(f"a label id is neither {IGNORED} nor one of the {width} in config.id2label")
        labels = nn.functional.one_hot(labels * known, width) * known.unsqueeze(2)
    elif labels.dim() != 3 or labels.size(2) != width:
        raise ValueError(f"labels must be [texts, words] ids or [texts, words, {width}] weights, not {[*labels.shape]}")
    return labels if extra_targets is None else labels + extra_targets
