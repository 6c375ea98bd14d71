"""The measures of EVENTI, TempEval-3 and EventStatus."""

from .report import Report, score, score_tagger

__all__ = ["Report", "score", "score_tagger"]
