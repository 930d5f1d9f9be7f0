"""Sapwood: see where a decision tree's feature importance comes from, and whether to trust it."""

from sapwood.model.errors import SapwoodError
from sapwood.model.importance.audit import Audit
from sapwood.model.importance.result import Importance
from sapwood.model.importance.shap import Shap
from sapwood.model.link import Reading
from sapwood.model.loading import fit, load
from sapwood.model.model import Model
from sapwood.viewer import show

__all__ = ["Audit", "Importance", "Model", "Reading", "SapwoodError", "Shap", "fit", "load", "show"]
