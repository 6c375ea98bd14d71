"""Importing this module registers the models with transformers' Auto classes."""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoTokenizer

from .models.configuration_bilstm_crf import BiLstmCrfConfig
from .models.configuration_chain import ChainConfig
from .models.configuration_joint import JointConfig
from .models.modeling_bilstm_crf import BiLstmCrfModel
from .models.modeling_chain import ChainModel
from .models.modeling_joint import JointModel
from .models.tokenization_bilstm_crf import BiLstmCrfTokenizer
from .models.tokenization_chain import ChainTokenizer
from .models.tokenization_joint import JointTokenizer

_MODELS: list[tuple[Any, Any, Any]] = [
    (JointConfig, JointModel, JointTokenizer),
    (ChainConfig, ChainModel, ChainTokenizer),
    (BiLstmCrfConfig, BiLstmCrfModel, BiLstmCrfTokenizer),
]
for _config, _model, _tokenizer in _MODELS:
    AutoConfig.register(_config.model_type, _config)
    AutoModel.register(_config, _model)
    AutoTokenizer.register(_config, tokenizer_class=_tokenizer)
