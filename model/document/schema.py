"""The JSON of a document, field by field."""

from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

from sapwood.model.ensemble import Combine, Link, Origin
from sapwood.model.features import Feature
from sapwood.model.limits import MAGNITUDE
from sapwood.model.link import DataLink
from sapwood.model.snapshot import Statistics

VERSION = 1

Number = Annotated[float, Meta(ge=-MAGNITUDE, le=MAGNITUDE)]
Weight = Annotated[float, Meta(ge=0, le=MAGNITUDE)]
NodeId = Annotated[int, Meta(ge=0, le=2**53)]


class NodeRecord(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    id: NodeId
    feature: str | None = None
    children: tuple[NodeId, ...] = ()
    branches: tuple[str, ...] | None = None
    threshold: float | Literal["inf", "-inf"] | None = None  # JSON has no infinity
    categories: tuple[str | int, ...] | None = None
    missing: Literal["left", "right"] = "right"
    counts: tuple[Weight, ...] | None = None
    values: tuple[Number, ...] | None = None
    samples: Weight | None = None
    rows: Weight | None = None
    mean: Number | tuple[Number, ...] | None = None
    variance: float | None = None
    impurity: float | None = None
    decrease: Weight | None = None
    gain: float | None = None
    cover: float | None = None
    output: tuple[float, ...] | None = None


class TreeRecord(Struct, omit_defaults=True, forbid_unknown_fields=True):
    nodes: list[NodeRecord]
    slot: Annotated[int, Meta(ge=0)] = 0
    vote: Weight = 1.0


class Header(Struct, omit_defaults=True, forbid_unknown_fields=True):
    sapwood: int
    title: str = ""
    guide: str = ""
    criterion: str = ""
    classes: tuple[str | int, ...] = ()
    statistics: Statistics | None = None
    features: tuple[str | Feature, ...] = ()
    inputs: tuple[str, ...] = ()
    targets: int = 1
    combine: Combine = "mean"
    base: tuple[float, ...] = ()
    link: Link = "identity"
    slope: float = 1.0
    origin: Origin | None = None
    data: DataLink | None = None
    groups: tuple[tuple[str, ...], ...] | None = None
    trees: tuple[Raw, ...] = ()  # decoded one at a time, for progress and for errors that name the node


class Version(Struct):
    sapwood: int
