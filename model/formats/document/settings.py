"""Between a document's settings and their record."""

from typing import Literal, cast

from sapwood.model.formats.document.records import ChartRecord, GrowingRecord, SettingsRecord
from sapwood.model.tree.settings import ChartSettings, GrowingLimits, Settings


def settings_record(settings: Settings) -> SettingsRecord | None:
    """None while nothing was chosen. So is each part."""
    chart = ChartRecord(
        method=settings.chart.method,
        raw=settings.chart.shows_raw,
        output=settings.chart.output,
        merge_one_hot=settings.chart.merge_one_hot,
        metric=settings.chart.metric,
        by_group=settings.chart.by_group,
        all_rows=settings.chart.all_rows,
    )
    growing = GrowingRecord(settings.growing.levels, settings.growing.leaf_rows, settings.growing.branches)
    record = SettingsRecord(
        convention=cast(Literal["library", "textbook"], settings.convention),
        chart=None if chart == ChartRecord() else chart,
        growing=None if growing == GrowingRecord() else growing,
    )
    return None if record == SettingsRecord() else record


def settings_from(record: SettingsRecord | None) -> Settings:
    record = record or SettingsRecord()
    chart = record.chart or ChartRecord()
    growing = record.growing or GrowingRecord()
    return Settings(
        convention=record.convention,
        chart=ChartSettings(
            method=chart.method,
            shows_raw=chart.raw,
            output=chart.output,
            merge_one_hot=chart.merge_one_hot,
            metric=chart.metric,
            by_group=chart.by_group,
            all_rows=chart.all_rows,
        ),
        growing=GrowingLimits(growing.levels, growing.leaf_rows, growing.branches),
    )
