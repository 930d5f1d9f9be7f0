"""Column names that are kept beside a model, and not in it."""

from collections.abc import Sequence
from dataclasses import replace

from sapwood.model.formats.assembly import distinct
from sapwood.model.tree.ensemble import Ensemble


def with_names(ensemble: Ensemble, names: Sequence[str]) -> Ensemble:
    """A model that has no names takes these, if there is one for each of its columns."""
    old, origin = ensemble.input_names, ensemble.origin
    if not (origin and origin.unnamed) or origin.untraced:
        return ensemble
    if not len(names) == len(set(names)) == len(old) or not all(names):
        return ensemble
    new = dict(zip(old, names, strict=True))
    # What a pipeline makes of "x1" has a name such as "x1_pro".
    made = distinct(
        [each.name.replace(each.input_name, new[each.input_name], 1) for each in ensemble.features]
    )
    features = tuple(
        replace(feature, name=name, column=new[feature.column] if feature.column else "")
        for feature, name in zip(ensemble.features, made, strict=True)
    )
    return replace(
        ensemble,
        features=features,
        inputs=tuple(new[name] for name in ensemble.inputs),
        origin=replace(origin, unnamed=False),
        had_missing=frozenset(new[name] for name in ensemble.had_missing),
    )
