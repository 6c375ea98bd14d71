"""What a chain model read of one mention, and which of those words moved it."""

from dataclasses import dataclass

import numpy as np
import torch

from ..errors import EvtempError
from ..syntax import ParsedSentence, Span
from ..syntax.contexts import read_context, select_words
from .chain import ChainEngine, status_probabilities, to_tensors
from .tagger import Tagger


@dataclass(frozen=True, kw_only=True)
class Explanation:
    sentence: ParsedSentence
    target: int  # an index into the sentence's words, as each of `chosen` is
    chosen: list[int]
    context: str  # what `chosen` is: chain, window or tree
    probabilities: dict[str, float]  # likeliest first
    saliency: np.ndarray  # [chosen words, dimensions of their vectors]

    @property
    def words(self) -> list[str]:
        return [self.sentence.words[index] for index in self.chosen]

    @property
    def status(self) -> str:
        return next(iter(self.probabilities))


def explain(tagger: Tagger, text: str, span: Span) -> Explanation:
    """The mention's context and probabilities, and the saliency of Li et al. (NAACL 2016).

    That is the size of the derivative of the predicted status's loss, by each dimension of each word's vector.
    """
    engine = tagger.engine
    if not isinstance(engine, ChainEngine):
        raise EvtempError("only a model that reads syntax, such as depchain-lstm, can explain a mention")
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
    return Explanation(
        sentence=mention.sentence,
        target=mention.head,
        chosen=chosen,
        context=model.config.context,
        probabilities={model.config.statuses[index]: float(probabilities[index]) for index in ranking},
        saliency=gradient[0].abs().cpu().numpy(),
    )
