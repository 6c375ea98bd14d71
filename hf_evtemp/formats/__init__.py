"""File formats: a module for each, and `read` and `write`, which choose among them."""

from .columns import to_frame
from .reading import read
from .writing import write

__all__ = ["read", "to_frame", "write"]
