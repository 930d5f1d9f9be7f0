"""Sapwood: see where a decision tree's feature importance comes from, and whether to trust it."""

from sapwood.model.errors import SapwoodError
from sapwood.model.importance.result import Importance
from sapwood.model.loading import load
from sapwood.model.model import Model
from sapwood.viewer import show

__all__ = ["Importance", "Model", "SapwoodError", "load", "show"]
