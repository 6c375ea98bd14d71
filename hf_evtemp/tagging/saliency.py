"""Explain a chain model's status by the gradient at each word that it read."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ..syntax import ParsedSentence, Span
from ..syntax.contexts import read_context, select_words
from .chain import ChainEngine, status_probabilities, to_tensors
from .explanation import Explanation


@dataclass(frozen=True, kw_only=True)
class ChainExplanation(Explanation):
    sentence: ParsedSentence
    target: int  # an index into the sentence's words, as each of `chosen` is
    chosen: list[int]
    context: str  # what `chosen` is: chain, window or tree
    saliency: np.ndarray  # [chosen words, dimensions of their vectors]

    def measure(self) -> tuple[str, np.ndarray]:
        return "Saliency", self.weights

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"saliency": self.weights.tolist()}


def explain_chain(engine: ChainEngine, text: str, span: Span) -> ChainExplanation:
    """The mention's context and probabilities, and the saliency of Li et al. (NAACL 2016).

    That is the size of the derivative of the predicted status's loss, by each dimension of each word's vector.
    """
    model = engine.model
    [[mention]] = engine.parser.parse([text], [[span]])
    chosen = select_words(mention, model.config)
    row = engine.tokenizer.encode_context(read_context(mention, chosen))
    [probabilities] = status_probabilities(model, [row])
    ranking = np.argsort(-probabilities, kind="stable").tolist()

    inputs = to_tensors([row], model.device)
    # cuDNN differentiates an LSTM only in training mode, which would switch dropout on.
    with torch.enable_grad(), torch.backends.cudnn.flags(enabled=False):
        vectors = model.embeddings(inputs["input_ids"]).detach().requires_grad_()
        loss = model(**inputs, inputs_embeds=vectors, labels=torch.tensor(ranking[:1], device=model.device)).loss
        [gradient] = torch.autograd.grad(loss, vectors)
    saliency, head = gradient[0].abs().cpu().numpy(), chosen.index(mention.head)
    return ChainExplanation(
        words=[mention.sentence.words[index] for index in chosen],
        mention=range(head, head + 1),
        probabilities={model.config.statuses[index]: float(probabilities[index]) for index in ranking},
        weights=saliency.sum(1),
        sentence=mention.sentence,
        target=mention.head,
        chosen=chosen,
        context=model.config.context,
        saliency=saliency,
    )
