"""Weighted RAPS, fastfca's own model. docs/methods.md gives its formulas, and how its constants were chosen."""

from .model import WeightedRAPS

__all__ = ["WeightedRAPS"]
