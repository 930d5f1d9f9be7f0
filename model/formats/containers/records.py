"""One inert view of a Python object, whether it is live or was described by a file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.containers.fields import Fields

# Live objects of these are asked for their state. Another estimator shows its attributes.
_LIBRARIES = ("sklearn", "xgboost", "lightgbm", "catboost")
# What a subclass may override and still predict as its parent does.
_FOR_FITTING = (
    *("fit", "_fit", "partial_fit", "fit_transform", "score", "get_params", "set_params", "_get_param_names"),
    *("_parameter_constraints", "_more_tags", "_abc_impl", "_sklearn_auto_wrap_output_keys"),
    *("_validate_estimator", "_set_oob_score_and_attributes", "_compute_oob_predictions"),
)


@dataclass(frozen=True)
class Global:
    """A class or function that a file names. It is never imported."""

    module: str
    name: str


class Record(Fields):
    """An object that was never built: its class, its arguments and its attributes."""

    def __init__(self, kind: Global, arguments: tuple[Any, ...] = (), state: object = None) -> None:
        super().__init__(state, kind.name[:80])
        self.kind = kind
        self.arguments = arguments
        self.items: list[Any] = []
        self.live: Any = None  # the object itself, unless a file described it

    @property
    def name(self) -> str:
        return self.kind.name[:80]

    @property
    def library(self) -> str:
        return self.kind.module.partition(".")[0]

    def record(self, name: str) -> "Record":
        return view(self.value(name))

    def require_fitted(self, attribute: str, remedy: str = "Call fit first.") -> None:
        if attribute not in self:
            raise SapwoodError(f"This {self.name} is not fitted. {remedy}")

    # A pickle fills subclasses of list and dict through these.
    def extend(self, items: Iterable[Any]) -> None:
        self.items.extend(items)

    def append(self, item: Any) -> None:
        self.items.append(item)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items.append((key, value))


def view(source: object) -> Record:
    """A live object shows what it would pickle, under the name of the class whose behaviour it has."""
    if isinstance(source, Record):
        return _unless_patched(source)
    kind = _acting_class(type(source))
    record = Record(Global(kind.__module__, kind.__name__))
    if record.library in _LIBRARIES:
        record.state = source.__getstate__()
    elif hasattr(source, "get_params"):
        record.state = getattr(source, "__dict__", None)
    record.live = source
    return _unless_patched(record)


def _acting_class(own: type) -> type:
    """The nearest library class, unless a class in the ancestry changes how it predicts or transforms."""
    library_class = next((kind for kind in own.__mro__ if _is_library_class(kind)), own)
    for kind in own.__mro__:
        if kind not in library_class.__mro__ and any(_overrides(library_class, name) for name in vars(kind)):
            return own
    return library_class


def _is_library_class(kind: type) -> bool:
    is_abstract = kind.__name__.startswith(("Base", "_")) or "Mixin" in kind.__name__
    return kind.__module__.partition(".")[0] in _LIBRARIES and not is_abstract


def _overrides(library_class: type, name: str) -> bool:
    if name.startswith("__"):
        return name in ("__getattribute__", "__getitem__", "__iter__", "__len__")
    is_harmless = name in _FOR_FITTING or re.fullmatch(r"set_\w+_request", name)
    return not is_harmless and hasattr(library_class, name)


def _unless_patched(record: Record) -> Record:
    """An object that was given a method of its own is of no known class."""
    if not any(name in record for name in ("predict", "predict_proba", "decision_function", "transform")):
        return record
    return Record(Global("", f"{record.name} with a method of its own"), state=record.state)
