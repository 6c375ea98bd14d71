"""Importing this module registers the models with transformers' Auto classes."""

from typing import Any

import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer

from .modeling_bilstm_crf import BiLstmCrfModel
from .modeling_chain import ChainModel
from .modeling_joint import JointModel
from .tokenization_bilstm_crf import BiLstmCrfTokenizer
from .tokenization_chain import ChainTokenizer
from .tokenization_joint import JointTokenizer

_PAIRS: list[tuple[Any, Any]] = [
    (JointModel, JointTokenizer),
    (ChainModel, ChainTokenizer),
    (BiLstmCrfModel, BiLstmCrfTokenizer),
]
CLASSES = {model.config_class.model_type: (model, tokenizer) for model, tokenizer in _PAIRS}

for _model_type, (_model, _tokenizer) in CLASSES.items():
    AutoConfig.register(_model_type, _model.config_class)
    AutoTokenizer.register(_model.config_class, tokenizer_class=_tokenizer)
    for _auto_class in (AutoModel, getattr(transformers, _model.task_class)):
        _auto_class.register(_model.config_class, _model)
