"""Importing this module registers the models with transformers' Auto classes."""

from transformers import AutoConfig, AutoModel, AutoTokenizer

from .models.configuration_joint import JointConfig
from .models.modeling_joint import JointModel
from .models.tokenization_joint import JointTokenizer

for _config, _model, _tokenizer in [
    (JointConfig, JointModel, JointTokenizer),
]:
    AutoConfig.register(_config.model_type, _config)
    AutoModel.register(_config, _model)
    AutoTokenizer.register(_config, tokenizer_class=_tokenizer)
