"""One inert view of a Python object, whether it is live or was described by a file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sapwood.model.common.arrays import Array, Floats
from sapwood.model.common.labels import label_of


@dataclass(frozen=True)
class Global:
    """A class or function that a file names. It is never imported."""

    module: str
    name: str


@dataclass(eq=False, repr=False)
class Record:
    """An object that was never built: its class, its arguments and its attributes."""

    kind: Global
    arguments: tuple[Any, ...] = ()
    state: Any = None
    items: list[Any] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.kind.name

    def __getitem__(self, attribute: str) -> Any:
        return self.state[attribute]

    def __contains__(self, attribute: str) -> bool:
        return isinstance(self.state, dict) and self.state.get(attribute) is not None

    def get(self, attribute: str, default: Any = None) -> Any:
        return self.state[attribute] if attribute in self else default

    # A pickle fills subclasses of list and dict through these.
    def extend(self, items: Iterable[Any]) -> None:
        self.items.extend(items)

    def append(self, item: Any) -> None:
        self.items.append(item)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items.append((key, value))


_LIBRARIES = ("sklearn", "xgboost", "lightgbm", "catboost")


def view(source: Any) -> Record:
    """A live object shows what it would pickle, under the name of its nearest library class."""
    if isinstance(source, Record):
        return source
    own = type(source)
    known = (kind for kind in own.__mro__ if kind.__module__.startswith(_LIBRARIES))
    kind = next(
        (k for k in known if not k.__name__.startswith(("Base", "_")) and "Mixin" not in k.__name__), own
    )
    if kind is not own and any(name in vars(own) for name in ("transform", "predict", "predict_proba")):
        kind = own  # it no longer does what its parent does
    state = source.__getstate__() if kind.__module__.startswith(_LIBRARIES) else None
    return Record(Global(kind.__module__, kind.__name__), state=state)


def scalar(value: Any) -> Any:
    """Refuse containers: a few bytes of file can nest them so that printing one never ends."""
    if value is None or isinstance(value, str | bytes | int | float | np.generic):
        return value
    raise TypeError("a single value was expected")


def text(value: Any) -> str:
    return label_of(scalar(value))


def texts(values: Iterable[Any]) -> tuple[str, ...]:
    return tuple(map(text, values))


def floats(values: Any) -> Floats:
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values.astype(float)
    return np.array([scalar(value) for value in values], float)


def as_array(value: Any) -> Array:
    if not isinstance(value, np.ndarray):
        raise TypeError("an array was expected")
    return value
