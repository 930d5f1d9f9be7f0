"""Choosing one of the tree models that a file or wrapper holds."""

from collections.abc import Sequence
from dataclasses import replace

from sapwood.model.common.errors import PartNeeded, SapwoodError, quoted
from sapwood.model.formats.assembly import distinct
from sapwood.model.formats.containers.records import view
from sapwood.model.formats.sklearn.wrappers import Held

_INNER = "inner"
_SHOWN = 12


def require_no_part(part: str | None) -> None:
    if part is not None:
        raise SapwoodError(f"This holds one model, and no part {quoted([part])}. Leave the part out.")


def chosen(found: Sequence[Held], part: str | None) -> Held:
    """With `whole` set if it is only a part. People often save one model together with its notes."""
    names = distinct([held.name or "model" for held in found])
    is_alone = len(found) == 1 and not found[0].whole
    for name, held in zip(names, found, strict=True):
        if is_alone and part in (None, held.name or None):
            return held
        own = replace(
            held, path=(name,), whole=held.whole or f"{len(found):,} models that were saved together"
        )
        if part == name and not is_alone:
            return own
        if (held.targets or held.cutoff) and part == _inner_name(held if is_alone else own):
            wrapper = held.cutoff or held.targets[0]
            whole = f"a {wrapper.name}" if is_alone else own.whole
            return replace(held, path=(part,), whole=whole, targets=(), cutoff=None)
    if is_alone:
        require_no_part(part)
    if part is not None:
        reason = f"There is no part {quoted([part])}."
    elif wholes := {held.whole for held in found} - {""}:
        reason = f"Sapwood cannot open {min(wholes)} as a whole."
    else:
        reason = f"This holds {len(found):,} tree models."
    raise _part_needed(reason, {name: view(held.model).name for name, held in zip(names, found, strict=True)})


def only_inner(held: Held, reason: str) -> PartNeeded:
    """For a model whose wrapper does something unknown to its predictions."""
    return _part_needed(reason, {_inner_name(held): view(held.model).name})


def _inner_name(held: Held) -> str:
    return f"{held.name}/{_INNER}" if held.whole else _INNER


def _part_needed(reason: str, parts: dict[str, str]) -> PartNeeded:
    listed = ", ".join(f"“{name}” ({kind})" for name, kind in list(parts.items())[:_SHOWN])
    if len(parts) > _SHOWN:
        listed += f" and {len(parts) - _SHOWN:,} more"
    return PartNeeded(f"{reason} Choose the part to open: {listed}.", parts, reason)
