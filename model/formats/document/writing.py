"""Writing a document: one node to a line, and nothing that follows from the rest."""

from itertools import repeat
from typing import Any, cast

import msgspec
import numpy as np

from sapwood.model.common.arrays import Array, Mask
from sapwood.model.common.progress import Progress, silent, tracked
from sapwood.model.formats.document.conversion import (
    data_record,
    feature_record,
    origin_record,
    target_step_records,
)
from sapwood.model.formats.document.derived import numbered_tallies, tally_record
from sapwood.model.formats.document.records import VERSION, CutoffRecord, Header, NodeRecord, StatisticsName
from sapwood.model.formats.document.settings import settings_record
from sapwood.model.tree.conditions import Categories, Condition, Threshold
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree


def header_of(ensemble: Ensemble) -> Header:
    follows_from_leaves = ensemble.typed and not ensemble.statistics.has_gains
    cutoff = ensemble.cutoff
    tallies = numbered_tallies(ensemble.features)
    return Header(
        VERSION,
        title=ensemble.title,
        guide=ensemble.guide,
        criterion=ensemble.criterion,
        classes=ensemble.classes,
        statistics=None if follows_from_leaves else cast(StatisticsName, ensemble.statistics.name),
        features=tuple(feature_record(feature, tallies) for feature in ensemble.features),
        tallies=tuple(map(tally_record, tallies)),
        inputs=ensemble.inputs,
        targets=ensemble.targets,
        combine=ensemble.combine,
        base=ensemble.base,
        link=ensemble.link,
        slope=ensemble.slope,
        target_steps=target_step_records(ensemble.target_steps),
        cutoff=CutoffRecord(cutoff.positive, cutoff.probability) if cutoff else None,
        origin=origin_record(ensemble.origin) if ensemble.origin else None,
        data=data_record(ensemble.attachment) if ensemble.attachment else None,
        groups=ensemble.groups,
        event_class=ensemble.chosen_event,
        had_missing=tuple(sorted(ensemble.had_missing)),
        settings=settings_record(ensemble.settings),
    )


def document_bytes(ensemble: Ensemble, progress: Progress = silent) -> bytes:
    header = header_of(ensemble)
    lines = [
        b'  "%s": %s,\n' % (key.encode(), _line(value)) for key, value in msgspec.to_builtins(header).items()
    ]
    trees = b",\n".join(_tree(ensemble, tree) for tree in tracked(ensemble.trees, progress))
    # Unlike formatting, joining lets other threads run while it copies.
    return b"".join([b"{\n", *lines, b'  "trees": [\n', trees, b"\n  ]\n}\n"])


def _line(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


def _tree(ensemble: Ensemble, tree: Tree) -> bytes:
    columns = _splits(ensemble, tree) | _figures(tree)
    ordered = [columns.get(name, repeat(None)) for name in NodeRecord.__struct_fields__]
    nodes = msgspec.json.Encoder().encode_lines(map(NodeRecord, *ordered))
    options = b'"slot": %d, ' % tree.first_output if tree.first_output else b""
    options += b'"vote": %s, ' % _line(tree.vote) if tree.vote != 1 else b""
    return b'    {%s"nodes": [\n      %s\n    ]}' % (options, nodes.rstrip().replace(b"\n", b",\n      "))


def _where(keep: Mask, column: Array) -> Any:
    """The column as JSON values, and None, which is left out, elsewhere."""
    if not keep.any():
        return repeat(None)
    kept = column[keep]
    if kept.dtype == float and (np.abs(kept) < 2**53).all() and (kept == np.round(kept)).all():
        kept = kept.astype(np.int64)
    values = np.full(len(column), None)
    values[keep] = np.fromiter(kept.tolist(), object, len(kept))
    return values.tolist()


def _known(column: Array, keep: Mask | bool = True) -> Any:
    return _where(np.isfinite(column) & keep, column)


def _splits(ensemble: Ensemble, tree: Tree) -> dict[str, Any]:
    ids = tree.id.tolist()
    is_split = tree.shape.is_split
    children: list[tuple[int, ...]] = [()] * len(tree)
    for node_id, parent in zip(ids[1:], tree.shape.parent[1:].tolist(), strict=True):
        children[parent] += (node_id,)
    thresholds = tree.threshold.astype(object)
    thresholds[np.isinf(tree.threshold)] = [str(value) for value in tree.threshold[np.isinf(tree.threshold)]]
    categories = tree.categories.tolist()
    for node in np.flatnonzero(is_split & np.isnan(tree.threshold)):
        labels = ensemble.features[tree.feature[node]].labels
        if labels is not None and categories[node] is not None:
            categories[node] = [labels[code] for code in categories[node]]
    columns = {
        "id": ids,
        "feature": np.array([*ensemble.feature_names, None], object)[tree.feature].tolist(),
        "children": children,
        "branches": tree.branches.tolist(),
        "threshold": _where(is_split & ~np.isnan(tree.threshold), thresholds),
        "categories": categories,
        "missing": np.array(["right", "left"], object)[(is_split & tree.missing_left).astype(int)].tolist(),
    }
    if tree.shape.is_binary:
        return columns
    columns |= {"cuts": [None] * len(tree), "groups": [None] * len(tree)}
    for node in tree.shape.splits.tolist():
        if (condition := tree.condition(node)) and condition.branch_count > 2:
            for name, value in multiway_fields(ensemble, condition).items():
                columns[name][node] = value
    return columns


def multiway_fields(ensemble: Ensemble, condition: Condition) -> dict[str, Any]:
    """A condition with more than two branches, as documents and graphs spell it."""
    if isinstance(condition, Threshold):
        return {"cuts": list(condition.cuts), "missing": condition.missing_branch}
    assert isinstance(condition, Categories)
    labels = ensemble.features[condition.feature].labels
    groups = [[code if labels is None else labels[code] for code in group] for group in condition.groups]
    return {"groups": groups, "missing": condition.missing_branch}


def _figures(tree: Tree) -> dict[str, Any]:
    is_leaf = ~tree.shape.is_split
    columns = {
        "name": np.where(is_leaf, tree.name, "").tolist(),
        "rows": _known(tree.rows, is_leaf),
        "decrease": _known(tree.decrease),
        "gain": _known(tree.gain),
        "cover": _known(tree.cover),
        "output": _where(np.full(len(tree), tree.output.shape[1] > 0), tree.output),
    }
    if tree.statistics.has_counts:
        return columns | {"counts": _where(is_leaf, tree.counts)}
    if not tree.statistics.has_means:
        return columns | {"samples": _where(is_leaf, tree.weight), "impurity": _known(tree.impurity)}
    listed = is_leaf & np.array([values is not None for values in tree.values])
    summed = is_leaf & ~listed
    return columns | {
        "values": _where(listed, tree.values),
        "samples": _where(summed, tree.weight),
        "mean": _where(summed, tree.mean[:, 0] if tree.mean.shape[1] == 1 else tree.mean),
        "variance": _where(summed, tree.impurity),
    }
