"""What format 1 left unsaid, put as format 2 says it."""

from msgspec.structs import replace

from sapwood.model.formats.document.records import (
    ArithmeticRecord,
    BlockRecord,
    FeatureRecord,
    Header,
    IntakeRecord,
    LookupRecord,
    StepRecord,
)


def from_format_1(header: Header) -> Header:
    origin = header.origin
    if origin is None:
        return header
    # Format 1 refused a table that had the original columns, so one that is attached was transformed.
    if origin.coded_rows and origin.raw_inputs and header.data:
        origin = replace(origin, rows_transformed=True)
    # It scaled in float32 if that was the common type of all the scaled columns.
    scaled = {each.column for each in header.features if isinstance(each, FeatureRecord) and _is_scaled(each)}
    if not scaled or not header.inputs:
        return replace(header, origin=origin)
    columns = tuple(position for position, name in enumerate(header.inputs) if name in scaled)
    origin = replace(origin, intake=IntakeRecord(blocks=(BlockRecord(columns, to_float=True),)))
    return replace(header, origin=origin, features=tuple(map(_in_first_block, header.features)))


def _is_scaled(feature: FeatureRecord) -> bool:
    kinds = set(map(type, feature.steps))
    return ArithmeticRecord in kinds and LookupRecord not in kinds


def _in_first_block(feature: str | FeatureRecord) -> str | FeatureRecord:
    if isinstance(feature, str) or not _is_scaled(feature):
        return feature
    return replace(feature, steps=tuple(map(_step_in_first_block, feature.steps)))


def _step_in_first_block(step: StepRecord) -> StepRecord:
    if isinstance(step, ArithmeticRecord):
        return replace(step, block=0, rounds_operand=True)
    return replace(step, block=0)
