"""What columns and predictions are called in effects."""

from collections.abc import Sequence

from sapwood.model.analyses.effects.grids import features_by_column
from sapwood.model.common.errors import SapwoodError, quoted
from sapwood.model.common.labels import class_title
from sapwood.model.tables.inputs import match_names
from sapwood.model.tree.ensemble import Ensemble


def columns_named(ensemble: Ensemble, names: Sequence[str] | None) -> list[str]:
    """The model's own spelling of some input columns, or all that reach the trees."""
    known = list(features_by_column(ensemble))
    if names is None and not known:
        raise SapwoodError("This model has no features, so nothing has an effect.")
    if names is None:
        return known
    wanted = list(map(str, names))
    found = match_names(wanted, known)
    if not wanted:
        raise SapwoodError(f"Name at least one of the model's columns: {quoted(known, 12)}.")
    if unknown := [name for name in wanted if name not in found]:
        raise SapwoodError(f"The trees get no column {quoted(unknown)}. They get {quoted(known, 12)}.")
    return list(dict.fromkeys(found[name] for name in wanted))


def one_of(name: str, known: Sequence[str]) -> str:
    if not (found := match_names([name], known)):
        raise SapwoodError(f"This result has no column “{name}”. It has {quoted(known, 12)}.")
    return found[name]


def predicted_names(ensemble: Ensemble) -> tuple[str, ...]:
    """The outputs after the link, where a booster's one margin has become two probabilities."""
    is_binary = len(ensemble.classes) == 2 and ensemble.outputs == 1 and ensemble.link != "identity"
    return ensemble.classes if is_binary else tuple(ensemble.output_names)


def class_titles(ensemble: Ensemble, targets: Sequence[str] = ()) -> list[str]:
    """What each class is called in a sentence. Of two, one that only affirms takes the target's name."""
    if ensemble.attachment and not targets:
        targets = ensemble.attachment.targets
    names = ensemble.classes
    affirming = ("1", "true", "yes") if len(names) == 2 and len(targets) == 1 else ()
    return [targets[0] if name.lower() in affirming else class_title(name) for name in names]


def subjects_of(ensemble: Ensemble, targets: Sequence[str] = ()) -> list[str]:
    """Each of those outputs, as it stands in the middle of a sentence."""
    names = predicted_names(ensemble)
    if ensemble.attachment and not targets:
        targets = ensemble.attachment.targets
    if names == ensemble.classes:
        return [f"the probability of {event}" for event in class_titles(ensemble, targets)]
    if len(targets) == len(names) and all(targets) and not ensemble.classes:
        return [f"predicted {target}" for target in targets]
    return ["the prediction"] if len(names) == 1 else list(names)
