"""Importing this module registers the models and `pipeline("event-tagging")` with transformers."""

from transformers import AutoModel
from transformers.pipelines import PIPELINE_REGISTRY

from .models import registry  # noqa: F401
from .tagging.loading import model_path
from .tagging.pipeline import TASK, EventTaggingPipeline
from .training.encoding import encode_dataset

__all__ = ["EventTaggingPipeline", "encode_dataset"]

PIPELINE_REGISTRY.register_pipeline(
    TASK, EventTaggingPipeline, pt_model=AutoModel, default={"model": (model_path(), "main")}, type="text"
)
