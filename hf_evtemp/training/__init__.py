"""One training loop for every model, driven by recipe files."""

from .kinds import train

__all__ = ["train"]
