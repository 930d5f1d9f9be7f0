"""Sapwood: see where a decision tree's feature importance comes from, and whether to trust it."""

from sapwood.model.analyses.audit.audit import Audit
from sapwood.model.analyses.effects.comparison import Comparison
from sapwood.model.analyses.effects.dependence import Dependence
from sapwood.model.analyses.effects.disagreements import Disagreements
from sapwood.model.analyses.effects.interactions import Interactions, Partners
from sapwood.model.analyses.explanation import Explanation
from sapwood.model.analyses.features.overview import Overview
from sapwood.model.analyses.features.profile import Profile
from sapwood.model.analyses.importance.groups import Associations
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.importance.shap import Shap
from sapwood.model.analyses.pruning import PruningPath
from sapwood.model.analyses.refit import Refit
from sapwood.model.analyses.rules.rules import Rules
from sapwood.model.analyses.scoring.score import Score, Scores
from sapwood.model.analyses.scoring.segments import Segments
from sapwood.model.common.errors import PartNeeded, SapwoodError
from sapwood.model.common.notices import SapwoodWarning
from sapwood.model.comparing import compare
from sapwood.model.loading import fit, load
from sapwood.model.model import Model
from sapwood.model.tree.attachment import Reading
from sapwood.notebook import tree_svg as _tree_svg
from sapwood.plotting import plot
from sapwood.viewer import show

# Given here, because the model cannot import the drawing, which sits above it.
Model._repr_svg_ = _tree_svg  # type: ignore[attr-defined]

__all__ = [
    "Associations",
    "Audit",
    "Comparison",
    "Dependence",
    "Disagreements",
    "Explanation",
    "Importance",
    "Interactions",
    "Model",
    "Overview",
    "PartNeeded",
    "Partners",
    "Profile",
    "PruningPath",
    "Reading",
    "Refit",
    "Rules",
    "SapwoodError",
    "SapwoodWarning",
    "Score",
    "Scores",
    "Segments",
    "Shap",
    "compare",
    "fit",
    "load",
    "plot",
    "show",
]
