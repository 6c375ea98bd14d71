"""File formats: a module for each, and `read` and `write`, which choose among them."""

from .reading import read
from .writing import write

__all__ = ["read", "write"]
