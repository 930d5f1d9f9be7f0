"""One inert view of a Python object, whether it is live or was described by a file."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.containers.fields import Fields

# Live objects of these are asked for their state. Any other is known by its name alone.
_LIBRARIES = ("sklearn", "xgboost", "lightgbm", "catboost")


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
        return source
    kind = _acting_class(type(source))
    record = Record(Global(kind.__module__, kind.__name__))
    if record.library in _LIBRARIES:
        record.state = source.__getstate__()
    record.live = source
    return record


def _acting_class(own: type) -> type:
    """The nearest library class, unless a class on the way there changes what it does."""
    for kind in own.__mro__:
        if kind.__module__.partition(".")[0] in _LIBRARIES:
            is_abstract = kind.__name__.startswith(("Base", "_")) or "Mixin" in kind.__name__
            if not is_abstract:
                overrides = any(name in vars(own) for name in ("transform", "predict", "predict_proba"))
                return own if overrides else kind
    return own
