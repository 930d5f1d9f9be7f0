"""Column names that are kept beside a model, and not in it."""

from collections.abc import Sequence

from sapwood.model.tree.edits.columns import rename_inputs
from sapwood.model.tree.ensemble import Ensemble


def with_names(ensemble: Ensemble, names: Sequence[str]) -> Ensemble:
    """A model that has no names takes these, if there is one for each of its columns."""
    old, origin = ensemble.input_names, ensemble.origin
    if not (origin and origin.unnamed) or origin.untraced:
        return ensemble
    if not len(names) == len(set(names)) == len(old) or not all(names):
        return ensemble
    return rename_inputs(ensemble, dict(zip(old, names, strict=True)))
