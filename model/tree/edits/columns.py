"""Giving a model's columns the names that a table has for them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from sapwood.model.common.errors import SapwoodError, quoted
from sapwood.model.common.labels import name_key
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature


def why_not_map_columns(ensemble: Ensemble) -> str:
    if ensemble.attachment and ensemble.attachment.sources:
        return "This model's tables have the present names. Rename the columns in the new table."
    return ""


def map_columns(ensemble: Ensemble, mapping: Mapping[str, str]) -> Ensemble:
    """A name that is no column of the model stands for the dummies that have it as their prefix."""
    names = ensemble.input_names
    new = {}
    for own, given in mapping.items():
        if not (isinstance(own, str) and isinstance(given, str) and given):
            raise SapwoodError("Columns are mapped by name, from the model's to the table's.")
        same = [own] if own in names else [name for name in names if name_key(name) == name_key(own)]
        prefixed = [name for name in names if name.startswith(f"{own}_") and name not in mapping]
        if len(same) == 1:
            new[same[0]] = given
        elif prefixed:
            new |= {name: given + name.removeprefix(own) for name in prefixed}
        else:
            raise SapwoodError(f"The model has no column “{own}”. It has {quoted(names, 12)}.")
    return rename_inputs(ensemble, new) if new else ensemble


def rename_inputs(ensemble: Ensemble, changes: Mapping[str, str]) -> Ensemble:
    new = {name: changes.get(name, name) for name in ensemble.input_names}
    for name, count in Counter(new.values()).items():
        if count > 1:
            raise SapwoodError(f"Two of the model's columns would be “{name}”. Give each its own.")
    features = tuple(_on_column(each, new[each.input_name]) for each in ensemble.features)
    if len({feature.name for feature in features}) < len(features):
        features = tuple(replace(each, column=new[each.input_name]) for each in ensemble.features)
    return replace(
        ensemble,
        features=features,
        inputs=tuple(new[name] for name in ensemble.inputs),
        origin=ensemble.origin and replace(ensemble.origin, unnamed=False),
        groups=ensemble.groups
        and tuple(tuple(new.get(name, name) for name in each) for each in ensemble.groups),
        had_missing=frozenset(new.get(name, name) for name in ensemble.had_missing),
    )


def _on_column(feature: Feature, column: str) -> Feature:
    """What a pipeline makes of "x1" has a name such as "x1_pro" or "scaled__x1"."""
    name = f"_{feature.name}".replace(f"_{feature.input_name}", f"_{column}", 1)[1:]
    return replace(feature, name=name, column=column if feature.column else "")
