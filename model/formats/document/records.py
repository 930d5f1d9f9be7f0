"""The JSON of a document, field by field.

Saved files depend on every name and default here. These records share nothing with the classes in memory,
which may therefore be renamed freely; `conversion` goes between the two.
"""

from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

from sapwood.model.common.limits import MAGNITUDE

VERSION = 2

Number = Annotated[float, Meta(ge=-MAGNITUDE, le=MAGNITUDE)]
Weight = Annotated[float, Meta(ge=0, le=MAGNITUDE)]
NodeId = Annotated[int, Meta(ge=0, le=2**53)]
RowNumber = Annotated[int, Meta(ge=0, le=2**53)]
RowKey = Annotated[int, Meta(ge=0, lt=2**32)]
StatisticsName = Literal["counts", "moments", "stated", "gains"]


class NodeRecord(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    id: NodeId
    feature: str | None = None
    children: tuple[NodeId, ...] = ()
    branches: tuple[str, ...] | None = None
    threshold: float | Literal["inf", "-inf"] | None = None  # JSON has no infinity
    categories: tuple[str | int, ...] | None = None
    cuts: tuple[Number, ...] | None = None
    groups: tuple[tuple[str | int, ...], ...] | None = None
    missing: Literal["left", "right"] | Annotated[int, Meta(ge=0)] = "right"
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
    name: str = ""


class TreeRecord(Struct, omit_defaults=True, forbid_unknown_fields=True):
    nodes: list[NodeRecord]
    slot: Annotated[int, Meta(ge=0)] = 0
    vote: Weight = 1.0


class _Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class _StepRecord(_Record, frozen=True, tag_field="step"):
    """Null stands for a missing value throughout."""


class FillRecord(_StepRecord, frozen=True, tag="fill"):
    value: float
    block: int | None = None


class SwapRecord(_StepRecord, frozen=True, tag="swap"):
    value: float | Literal["inf", "-inf"]
    becomes: float | None = None
    within: float = 0.0
    block: int | None = None


class ArithmeticRecord(_StepRecord, frozen=True, tag="arithmetic"):
    operation: Literal["add", "sub", "mul", "truediv"]
    operand: float
    rounds_operand: bool = False
    sparse_factor: float | None = None
    block: int | None = None


class ClipRecord(_StepRecord, frozen=True, tag="clip"):
    low: float
    high: float
    block: int | None = None


class FunctionRecord(_StepRecord, frozen=True, tag="function"):
    name: Literal[
        "log", "exp", "log1p", "expm1", "log2", "exp2", "log10", "exp10", "sqrt", "square", "cbrt", "cube",
        "arcsinh", "sinh", "arctanh", "tanh", "logit", "expit", "negative", "reciprocal",
        "absolute", "floor", "ceil", "rint",
    ]  # fmt: skip
    block: int | None = None


class PowerRecord(_StepRecord, frozen=True, tag="power"):
    method: Literal["box-cox", "yeo-johnson", "yeo-johnson-by-power"]
    exponent: float
    float32: bool = False
    block: int | None = None


class QuantilesRecord(_StepRecord, frozen=True, tag="quantiles"):
    quantiles: tuple[float, ...]
    references: tuple[float, ...]
    normal: bool = False
    block: int | None = None

    def __post_init__(self) -> None:
        if not self.quantiles or len(self.quantiles) != len(self.references):
            raise ValueError("Quantiles need one reference each")


class BinsRecord(_StepRecord, frozen=True, tag="bins"):
    edges: tuple[float, ...]
    block: int | None = None

    def __post_init__(self) -> None:
        if list(self.edges) != sorted(self.edges):
            raise ValueError("The edges of bins must rise")


class LookupRecord(_StepRecord, frozen=True, tag="lookup"):
    labels: tuple[str, ...]
    values: tuple[float | None, ...]
    other: float | None = None
    missing: float | None = None
    refuse_other: bool = False
    refuse_missing: bool = False
    any_case: bool = False
    complete: bool = False
    if_nan: float | Literal["missing", "refuse"] | None = "missing"
    if_none: float | Literal["missing", "refuse"] | None = "missing"

    def __post_init__(self) -> None:
        if len(self.labels) != len(self.values):
            raise ValueError("A lookup needs one value for each label")


CurveRecord = FunctionRecord | PowerRecord | QuantilesRecord | BinsRecord
StepRecord = FillRecord | SwapRecord | ArithmeticRecord | ClipRecord | CurveRecord | LookupRecord


Hash = Annotated[int, Meta(ge=-(2**31), lt=2**31)]
Position = Annotated[int, Meta(ge=0, lt=2**31)]


class HashingRecord(_Record, frozen=True):
    hashes: tuple[Hash, ...]
    complete: bool = False
    partial: bool = False
    labels: tuple[str, ...] = ()


class TallyRecord(_Record, frozen=True):
    kind: Literal["above", "class", "mean", "frequency"]
    labelled: tuple[Position, ...]
    keys: tuple[Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)], ...]
    counts: tuple[Number, ...]
    cuts: tuple[tuple[Position, Number, bool], ...] = ()
    matches: tuple[tuple[Position, Hash], ...] = ()
    denominator: Number = 0.0

    def __post_init__(self) -> None:
        if not self.keys or not self.counts or len(self.counts) % len(self.keys):
            raise ValueError("A tally needs keys, and the same number of counts for each")


class MatchRecord(_Record, frozen=True, tag_field="kind", tag="match"):
    feature: Position
    hash: Hash


class StatisticRecord(_Record, frozen=True, tag_field="kind", tag="statistic"):
    tally: Position
    target_class: int = 0
    prior: Number = 0.0
    prior_weight: Number = 1.0


class FeatureRecord(_Record, frozen=True):
    name: str
    column: str = ""
    steps: tuple[StepRecord, ...] = ()
    labels: tuple[str, ...] | None = None
    coded: bool = False
    any_case: bool = False
    refuse_unseen: bool = False
    refuse_missing: bool = False
    float32: bool = False
    strict: bool = False
    date: bool = False
    time: bool = False
    trimmed: bool = False
    hashing: HashingRecord | None = None
    derived: MatchRecord | StatisticRecord | None = None


class BlockRecord(_Record, frozen=True):
    columns: tuple[int, ...] = ()
    blocks: tuple[int, ...] = ()
    dtype: Annotated[str, Meta(pattern=r"\A(|object|bool|float(16|32|64)|int(8|16|32|64)|uint8)\Z")] = ""
    to_float: bool = False
    vague: bool = False


class IntakeRecord(_Record, frozen=True):
    blocks: tuple[BlockRecord, ...] = ()
    keeps_sparse: bool = False
    passes_frames: bool = False
    own_codes: bool = True
    label_lists: tuple[tuple[str, ...], ...] = ()
    ranges: tuple[tuple[float, float] | None, ...] = ()
    dummies: tuple[str, ...] = ()


class OriginRecord(_Record, frozen=True):
    library: str
    estimator: str
    version: str = ""
    normalises_trees: bool = False
    calls: dict[str, str] = {}
    best_trees: int = 0
    unnamed: bool = False
    rounds_integers: bool = False
    coded_rows: str = ""
    raw_inputs: tuple[str, ...] = ()  # format 1 only
    rows_transformed: bool = False
    intake: IntakeRecord | None = None
    objective: str = ""
    start_is_known: bool = True
    class_weights: tuple[float, ...] | Literal["balanced"] = ()
    class_labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    edited: bool = False
    recounted_from: str = ""
    part: str = ""
    whole: str = ""


class CutoffRecord(_Record, frozen=True):
    positive: Annotated[int, Meta(ge=0, le=1)]
    probability: float


class ReadingRecord(_Record, frozen=True):
    decimal: Literal["", ".", ","] = ""
    day_first: bool | None = None
    sheet: str = ""
    kinds: dict[str, Literal["number", "loose_number", "category", "date", "time"]] = {}
    encoding: str = ""
    separator: str = ""
    header: Annotated[int, Meta(ge=0, le=2**31)] | None = None
    missing: tuple[str, ...] | None = None
    totals: bool | None = None
    edition: Literal[1, 2] = 1  # what format 1, which lacks the field, was read with


class FrameColumnRecord(_Record, frozen=True):
    dtype: str
    is_numpy: bool = False
    is_category: bool = False
    is_sparse: bool = False
    codes: tuple[Annotated[int, Meta(ge=-1, lt=2**32)], ...] | None = None
    nones: tuple[RowNumber, ...] | None = None


class ColumnRecord(_Record, frozen=True):
    name: str
    cells: tuple[str | None, ...]
    type: str = "text"
    frame: FrameColumnRecord | None = None

    def __post_init__(self) -> None:
        if self.frame and self.frame.codes is not None and len(self.frame.codes) != len(self.cells):
            raise ValueError("A column needs one code for each cell")


class RowsRecord(_Record, frozen=True):
    name: str
    columns: tuple[ColumnRecord, ...]
    lines: tuple[RowNumber, ...]
    decimal: Annotated[str, Meta(pattern="^[.,]?$")] = "."
    from_file: bool = False

    def __post_init__(self) -> None:
        if any(len(column.cells) != len(self.lines) for column in self.columns):
            raise ValueError("Each column needs one cell for each line")
        if len({column.frame is None for column in self.columns}) > 1:
            raise ValueError("Either every column has a frame, or none")


class DivisionRecord(_Record, frozen=True):
    columns: tuple[str, ...] = ()
    together: bool = True
    exceptions: tuple[RowKey, ...] = ()
    edges: tuple[Number, ...] = ()
    cuts: tuple[Annotated[float, Meta(ge=0, le=1)], ...] = ()
    witnesses: tuple[RowKey, ...] = ()


class SourceRecord(_Record, frozen=True):
    path: str
    digest: str
    reading: ReadingRecord | None = None
    cells: str = ""
    rows: RowsRecord | None = None


class NamedSourceRecord(_Record, frozen=True):
    name: Annotated[str, Meta(min_length=1)]
    table: SourceRecord
    targets: tuple[str, ...] = ()
    weight: str = ""


class RecipeRecord(_Record, frozen=True):
    kind: Literal["tree", "forest", "boosting"] = "tree"
    trees: Annotated[int, Meta(ge=0, le=100_000)] = 0
    depth: Annotated[int, Meta(ge=0, le=100_000)] = 0
    leaf_rows: Annotated[int, Meta(ge=0, le=2**31)] = 0
    branches: Literal["two", "many"] = "two"


class DataRecord(_Record, frozen=True):
    targets: tuple[str, ...]
    training: SourceRecord | None = None
    heldout: SourceRecord | None = None
    share: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    weight: str = ""
    reading: ReadingRecord = ReadingRecord()
    recipe: RecipeRecord | None = None
    division: DivisionRecord | None = None
    withheld: bool = False
    others: tuple[NamedSourceRecord, ...] = ()


class ChartRecord(_Record, frozen=True):
    method: str | None = None
    raw: bool = False
    output: Annotated[int, Meta(ge=0)] | None = None
    merge_one_hot: bool | None = None
    metric: str | None = None
    by_group: bool = False
    all_rows: bool = False


class GrowingRecord(_Record, frozen=True):
    levels: Annotated[int, Meta(ge=1, le=999)] = 3
    leaf_rows: Annotated[int, Meta(ge=1, le=10**7)] = 5
    branches: Literal["two", "many"] = "two"


class SettingsRecord(_Record, frozen=True):
    """One part for each subject. Every field has a default, so a new one leaves older documents valid."""

    convention: Literal["library", "textbook"] = "library"
    chart: ChartRecord | None = None
    growing: GrowingRecord | None = None


class Header(Struct, omit_defaults=True, forbid_unknown_fields=True):
    sapwood: int
    title: str = ""
    guide: str = ""
    criterion: str = ""
    classes: tuple[str | int, ...] = ()
    event_class: Annotated[int, Meta(ge=0, le=1)] | None = None
    had_missing: tuple[str, ...] = ()
    statistics: StatisticsName | None = None
    features: tuple[str | FeatureRecord, ...] = ()
    tallies: tuple[TallyRecord, ...] = ()
    inputs: tuple[str, ...] = ()
    targets: int = 1
    combine: Literal["mean", "sum", "median"] = "mean"
    base: tuple[float, ...] = ()
    link: Literal["identity", "logistic", "softmax", "exp", "square", "softplus", "unknown"] = "identity"
    slope: float = 1.0
    target_steps: tuple[tuple[ArithmeticRecord | CurveRecord, ...], ...] = ()
    cutoff: CutoffRecord | None = None
    origin: OriginRecord | None = None
    data: DataRecord | None = None
    groups: tuple[tuple[str, ...], ...] | None = None
    settings: SettingsRecord | None = None
    trees: tuple[Raw, ...] = ()  # decoded one at a time, for progress and for errors that name the node


class Version(Struct):
    sapwood: int
