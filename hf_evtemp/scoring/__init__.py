"""The measures of EVENTI, TempEval-3 and EventStatus."""

from .evaluation import score, score_tagger
from .report import Report

__all__ = ["Report", "score", "score_tagger"]
