"""Between a document's records and the classes in memory, field by field."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, cast

import msgspec

from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.document.derived import derived_from, derived_record, hashing_from, hashing_record
from sapwood.model.formats.document.records import (
    ArithmeticRecord,
    BinsRecord,
    BlockRecord,
    ClipRecord,
    CurveRecord,
    DataRecord,
    DivisionRecord,
    FeatureRecord,
    FillRecord,
    FunctionRecord,
    IntakeRecord,
    LookupRecord,
    NamedSourceRecord,
    OriginRecord,
    PowerRecord,
    QuantilesRecord,
    ReadingRecord,
    RecipeRecord,
    RowsRecord,
    SourceRecord,
    StepRecord,
    SwapRecord,
)
from sapwood.model.tree.attachment import (
    HELD_OUT,
    TRAINING,
    Attachment,
    Division,
    NamedSource,
    Reading,
    Recipe,
    Source,
)
from sapwood.model.tree.curves import Bins, Named, Power, Quantiles
from sapwood.model.tree.derived import Tally
from sapwood.model.tree.ensemble import Origin
from sapwood.model.tree.features import Arithmetic, Clip, Curve, Feature, Fill, Lookup, Swap, Transform
from sapwood.model.tree.intake import Block, Intake


def feature_from(record: str | FeatureRecord, tallies: Sequence[Tally]) -> Feature:
    if isinstance(record, str):
        return Feature(record)
    return Feature(
        name=record.name,
        column=record.column,
        transforms=tuple(map(_transform_from, record.steps)),
        labels=record.labels,
        coded=record.coded,
        any_case=record.any_case,
        refuse_unseen=record.refuse_unseen,
        refuse_missing=record.refuse_missing,
        float32=record.float32,
        strict=record.strict,
        date=record.date,
        time=record.time,
        trimmed=record.trimmed,
        hashing=hashing_from(record.hashing) if record.hashing else None,
        derived=derived_from(record.derived, tallies) if record.derived else None,
    )


def feature_record(feature: Feature, tallies: Mapping[Tally, int]) -> str | FeatureRecord:
    """A feature with nothing but a name is written as that name."""
    record = FeatureRecord(
        name=feature.name,
        column=feature.column,
        steps=tuple(map(_step_record, feature.transforms)),
        labels=feature.labels,
        coded=feature.coded,
        any_case=feature.any_case,
        refuse_unseen=feature.refuse_unseen,
        refuse_missing=feature.refuse_missing,
        float32=feature.float32,
        strict=feature.strict,
        date=feature.date,
        time=feature.time,
        trimmed=feature.trimmed,
        hashing=hashing_record(feature.hashing) if feature.hashing else None,
        derived=derived_record(feature.derived, tallies) if feature.derived else None,
    )
    return feature.name if record == FeatureRecord(feature.name) else record


def _transform_from(record: StepRecord) -> Transform:
    match record:
        case FillRecord():
            return Fill(record.value, block=record.block)
        case SwapRecord():
            return Swap(float(record.value), record.becomes, record.within, block=record.block)
        case ArithmeticRecord():
            return Arithmetic(
                record.operation,
                record.operand,
                record.rounds_operand,
                record.sparse_factor,
                block=record.block,
            )
        case ClipRecord():
            return Clip(record.low, record.high, block=record.block)
        case FunctionRecord():
            return Curve(Named(record.name), block=record.block)
        case PowerRecord():
            return Curve(Power(record.method, record.exponent, record.float32), block=record.block)
        case QuantilesRecord():
            return Curve(Quantiles(record.quantiles, record.references, record.normal), block=record.block)
        case BinsRecord():
            return Curve(Bins(record.edges), block=record.block)
        case LookupRecord():
            return Lookup(
                labels=record.labels,
                values=record.values,
                other=record.other,
                missing=record.missing,
                refuse_other=record.refuse_other,
                refuse_missing=record.refuse_missing,
                any_case=record.any_case,
                complete=record.complete,
                if_nan=record.if_nan,
                if_none=record.if_none,
            )


def _step_record(transform: Transform) -> StepRecord:
    match transform:
        case Fill():
            return FillRecord(transform.value, transform.block)
        case Swap():
            if math.isinf(transform.value):
                return SwapRecord(
                    "inf" if transform.value > 0 else "-inf", transform.becomes, 0.0, transform.block
                )
            return SwapRecord(transform.value, transform.becomes, transform.within, transform.block)
        case Arithmetic():
            return ArithmeticRecord(
                transform.operation,
                transform.operand,
                transform.rounds_operand,
                transform.sparse_factor,
                transform.block,
            )
        case Clip():
            return ClipRecord(transform.low, transform.high, transform.block)
        case Curve():
            return _curve_record(transform)
        case Lookup():
            return LookupRecord(
                labels=transform.labels,
                values=transform.values,
                other=transform.other,
                missing=transform.missing,
                refuse_other=transform.refuse_other,
                refuse_missing=transform.refuse_missing,
                any_case=transform.any_case,
                complete=transform.complete,
                if_nan=transform.if_nan,
                if_none=transform.if_none,
            )


def _curve_record(curve: Curve) -> CurveRecord:
    match function := curve.function:
        case Named():
            return FunctionRecord(cast(Any, function.name), curve.block)
        case Power():
            return PowerRecord(function.method, function.exponent, function.float32, curve.block)
        case Quantiles():
            return QuantilesRecord(function.quantiles, function.references, function.normal, curve.block)
        case Bins():
            return BinsRecord(function.edges, curve.block)


def target_steps_from(records: tuple[tuple[StepRecord, ...], ...]) -> tuple[tuple[Transform, ...], ...]:
    return tuple(tuple(map(_transform_from, steps)) for steps in records)


def target_step_records(outputs: tuple[tuple[Transform, ...], ...]) -> tuple[tuple[Any, ...], ...]:
    return tuple(tuple(map(_step_record, steps)) for steps in outputs)


def origin_from(record: OriginRecord) -> Origin:
    return Origin(
        library=record.library,
        estimator=record.estimator,
        version=record.version,
        normalises_trees=record.normalises_trees,
        calls=record.calls,
        best_trees=record.best_trees,
        unnamed=record.unnamed,
        rounds_integers=record.rounds_integers,
        untraced=record.coded_rows,
        intake=_intake_from(record.intake or IntakeRecord()),
        rows_transformed=record.rows_transformed,
        objective=record.objective,
        start_is_known=record.start_is_known,
        class_weights=record.class_weights,
        class_labels=record.class_labels,
        notes=record.notes,
        edited=record.edited,
        recounted_from=record.recounted_from,
        part=record.part,
        whole=record.whole,
    )


def origin_record(origin: Origin) -> OriginRecord:
    return OriginRecord(
        library=origin.library,
        estimator=origin.estimator,
        version=origin.version,
        normalises_trees=origin.normalises_trees,
        calls=origin.calls,
        best_trees=origin.best_trees,
        unnamed=origin.unnamed,
        rounds_integers=origin.rounds_integers,
        coded_rows=origin.untraced,
        intake=None if origin.intake == Intake() else _intake_record(origin.intake),
        rows_transformed=origin.rows_transformed,
        objective=origin.objective,
        start_is_known=origin.start_is_known,
        class_weights=origin.class_weights,
        class_labels=origin.class_labels,
        notes=origin.notes,
        edited=origin.edited,
        recounted_from=origin.recounted_from,
        part=origin.part,
        whole=origin.whole,
    )


def _intake_from(record: IntakeRecord) -> Intake:
    return Intake(
        blocks=tuple(
            Block(each.columns, each.blocks, each.dtype, each.to_float, each.vague) for each in record.blocks
        ),
        keeps_sparse=record.keeps_sparse,
        passes_frames=record.passes_frames,
        own_codes=record.own_codes,
        label_lists=record.label_lists,
        ranges=record.ranges,
        dummies=record.dummies,
    )


def _intake_record(intake: Intake) -> IntakeRecord:
    return IntakeRecord(
        blocks=tuple(
            BlockRecord(each.columns, each.blocks, each.dtype, each.to_float, each.vague)
            for each in intake.blocks
        ),
        keeps_sparse=intake.keeps_sparse,
        passes_frames=intake.passes_frames,
        own_codes=intake.own_codes,
        label_lists=intake.label_lists,
        ranges=intake.ranges,
        dummies=intake.dummies,
    )


def attachment_from(record: DataRecord) -> Attachment:
    names = [TRAINING, HELD_OUT, *(each.name for each in record.others)]
    if len(set(names)) < len(names):
        raise SapwoodError("Two of the document's tables have the same name.")
    return Attachment(
        targets=record.targets,
        training=_source_from(record.training) if record.training else None,
        heldout=_source_from(record.heldout) if record.heldout else None,
        share=record.share,
        seed=record.seed,
        weight=record.weight,
        reading=_reading_from(record.reading),
        recipe=_recipe_from(record.recipe) if record.recipe else None,
        division=_division_from(record.division) if record.division else None,
        withheld=record.withheld,
        others=tuple(
            NamedSource(each.name, _source_from(each.table), each.targets, each.weight)
            for each in record.others
        ),
    )


def data_record(attachment: Attachment) -> DataRecord:
    return DataRecord(
        targets=attachment.targets,
        training=_source_record(attachment.training) if attachment.training else None,
        heldout=_source_record(attachment.heldout) if attachment.heldout else None,
        share=attachment.share,
        seed=attachment.seed,
        weight=attachment.weight,
        reading=_reading_record(attachment.reading),
        recipe=_recipe_record(attachment.recipe) if attachment.recipe else None,
        division=_division_record(attachment.division) if attachment.division else None,
        withheld=attachment.withheld,
        others=tuple(
            NamedSourceRecord(each.name, _source_record(each.source), each.targets, each.weight)
            for each in attachment.others
        ),
    )


def _source_from(record: SourceRecord) -> Source:
    reading = _reading_from(record.reading) if record.reading else None
    kept = msgspec.json.encode(record.rows) if record.rows else b""
    return Source(path=record.path, digest=record.digest, reading=reading, cells=record.cells, kept=kept)


def _source_record(source: Source) -> SourceRecord:
    reading = _reading_record(source.reading) if source.reading else None
    rows = msgspec.json.decode(source.kept, type=RowsRecord) if source.kept else None
    return SourceRecord(
        path=source.path, digest=source.digest, reading=reading, cells=source.cells, rows=rows
    )


def _reading_from(record: ReadingRecord) -> Reading:
    return Reading(
        decimal=record.decimal,
        day_first=record.day_first,
        sheet=record.sheet,
        kinds=record.kinds,
        encoding=record.encoding,
        separator=record.separator,
        header=record.header,
        missing=record.missing,
        totals=record.totals,
        edition=record.edition,
    )


def _reading_record(reading: Reading) -> ReadingRecord:
    return ReadingRecord(
        decimal=reading.decimal,
        day_first=reading.day_first,
        sheet=reading.sheet,
        kinds=reading.kinds,
        encoding=reading.encoding,
        separator=reading.separator,
        header=reading.header,
        totals=reading.totals,
        edition=reading.edition,
        missing=None if reading.missing is None else tuple(reading.missing),
    )


def _recipe_from(record: RecipeRecord) -> Recipe:
    return Recipe(
        kind=record.kind,
        trees=record.trees,
        depth=record.depth,
        leaf_rows=record.leaf_rows,
        branches=record.branches,
    )


def _recipe_record(recipe: Recipe) -> RecipeRecord:
    return RecipeRecord(
        kind=recipe.kind,
        trees=recipe.trees,
        depth=recipe.depth,
        leaf_rows=recipe.leaf_rows,
        branches=recipe.branches,
    )


def _division_from(record: DivisionRecord) -> Division:
    return Division(
        columns=record.columns,
        together=record.together,
        exceptions=record.exceptions,
        edges=record.edges,
        cuts=record.cuts,
        witnesses=record.witnesses,
    )


def _division_record(division: Division) -> DivisionRecord:
    return DivisionRecord(
        columns=division.columns,
        together=division.together,
        exceptions=division.exceptions,
        edges=division.edges,
        cuts=division.cuts,
        witnesses=division.witnesses,
    )
