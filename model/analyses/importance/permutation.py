"""Permutation importance, with intervals that reflect the finite sample of rows."""

from collections.abc import Mapping, Sequence

import numpy as np

from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.scores import Metric, metric_named
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError, quoted
from sapwood.model.common.numerals import counted
from sapwood.model.common.parallel import in_parallel, runs
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.compute.deriving import Deriver
from sapwood.model.compute.prediction import PackedTrees, apply_link, packed_trees
from sapwood.model.tables.copies import times_present
from sapwood.model.tables.inputs import match_names
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble

REPEATS = 5
Z_95 = 1.959964
_LEAST_BLOCK_ROWS, _BLOCK_WALKS, _BLOCK_FIGURES = 128, 2048, 2**19
_SWEPT_BLOCK_ROWS = 512
_MOST_SWEPT_NODES = 255  # with twice as many, a tree is walked as soon


def shuffles(count: int, repeats: int, seed: int, chunk: int = 0) -> Ints:
    """(repeats, rows): the row whose value each row receives. Every column gets the same shuffles."""
    generator = np.random.default_rng([seed, chunk])
    return np.array([generator.permutation(count) for _ in range(repeats)], np.int32)


def permutation_importance(
    ensemble: Ensemble,
    rows: Rows,
    repeats: int = REPEATS,
    seed: int = 0,
    metric: str | None = None,
    groups: Mapping[str, Sequence[str]] | None = None,
    progress: Progress = silent,
) -> Importance:
    """For each input column, or for each of the named groups of them."""
    if not 1 <= repeats <= 1000 or seed < 0:
        raise SapwoodError("Permutation takes 1 to 1,000 repeats, and a seed of 0 or more.")
    chosen = metric_named(ensemble, metric).on(ensemble, rows)
    groups = {name: [name] for name in ensemble.input_names} if groups is None else groups
    group_of = _group_of_features(ensemble, groups)
    # Groups that no split uses score exactly 0 and cost nothing.
    group_of[~np.isin(np.arange(len(group_of)), ensemble.used_features)] = -1
    active = np.unique(group_of[group_of >= 0])
    group_of = np.where(group_of >= 0, np.searchsorted(active, group_of), -1).astype(np.int32)

    # Chunks take every nth row, so that each is a fair sample however the table is sorted.
    chunks, sums = -(-len(rows) // rows.inputs.chunk_rows), np.zeros((5, len(active)))
    for chunk in range(chunks if len(active) else 0):
        own = rows if chunks == 1 else rows.take(slice(chunk, None, chunks))
        times = times_present(rows)[chunk::chunks]
        donors = shuffles(len(own), repeats, seed, chunk)
        sums += _chunk_sums(
            ensemble,
            own,
            times,
            chosen,
            group_of,
            donors,
            part(progress, chunk / chunks, (chunk + 1) / chunks),
        )
    total, squares, products, weights, shuffle_variance = sums
    mean = total / rows.weight.sum()
    error = np.sqrt(np.maximum(0, squares - 2 * mean * products + mean**2 * weights)) / rows.weight.sum()
    values, margins, shuffle_error = np.zeros((3, len(groups)))
    shuffle_error[active] = np.sqrt(shuffle_variance) / rows.weight.sum() * chosen.scale(rows)
    values[active], margins[active] = mean * chosen.scale(rows), Z_95 * error * chosen.scale(rows)
    note = f"On {counted(len(rows), 'held-out row')}, with {counted(repeats, 'shuffle')} and seed {seed}."
    return Importance(
        "permutation",
        tuple(groups),
        values,
        f"Permutation ({chosen.worsening})",
        (note,),
        values - margins,
        values + margins,
        groups,
        shuffle_error=shuffle_error,
    )


def _group_of_features(ensemble: Ensemble, groups: Mapping[str, Sequence[str]]) -> Ints:
    members = [name for names in groups.values() for name in names]
    found = match_names(members, ensemble.input_names)
    if unknown := [name for name in members if name not in found]:
        raise SapwoodError(f"The model has no input column {quoted(unknown)}.")
    group_of = {found[name]: position for position, names in enumerate(groups.values()) for name in names}
    if len(group_of) < len(members):
        raise SapwoodError("A column can be in one group only.")
    return np.array([group_of.get(feature.input_name, -1) for feature in ensemble.features], np.int32)


def _chunk_sums(
    ensemble: Ensemble,
    rows: Rows,
    times: Ints,
    metric: Metric,
    group_of: Ints,
    donors: Ints,
    progress: Progress,
) -> Floats:
    """The weighted sum of the rises in loss, and the sums that its variance is made of.

    A row sways the estimate twice, as the receiver of other rows' values and as the donor of its own.
    Its influence is both together; the receiver's part alone would give intervals that are too narrow.
    Copies sway it in step, so a row that is present several `times` counts once, with all their weight.
    """
    from sapwood.model.compute.kernels.shuffling import REPEATS_A_PASS

    packed, groups, repeats = packed_trees(ensemble), int(group_of.max()) + 1, len(donors)
    by_row = np.ascontiguousarray(rows.columns.T)
    deriver = rows.inputs.deriver
    passes = runs(repeats, REPEATS_A_PASS)
    figures = REPEATS_A_PASS * max(groups * ensemble.outputs, by_row.shape[1])
    # Small blocks stay in the cache from tree to tree. With few trees, the calls would cost more.
    block_rows = max(_LEAST_BLOCK_ROWS, _BLOCK_WALKS // len(packed.trees))
    is_afresh = packed.takes_median or deriver is not None
    is_swept = not is_afresh and _is_worth_sweeping(packed, len(rows), repeats, _BLOCK_FIGURES // figures)
    if is_swept:
        block_rows = _SWEPT_BLOCK_ROWS
    blocks = runs(len(rows), max(1, min(block_rows, _BLOCK_FIGURES // figures)))
    tasks = [(block, some) for block in blocks for some in passes]

    def rises(task: tuple[slice, slice]) -> Floats:
        block, some = task
        own, others = by_row[block], by_row[donors[some, block].T]
        if is_afresh:
            base, shuffled = _outputs_afresh(packed, deriver, group_of, own, others)
        else:
            base, shuffled = _outputs(packed, group_of, groups, own, others, is_swept)
        after, before = (
            metric.loss(apply_link(ensemble, raw), rows.target[block, None, None])
            for raw in (shuffled, base[:, None, None])
        )
        rise = after - before
        return rise * (rows.weight[block, None, None] / repeats)

    influence, total = np.zeros((len(rows), groups)), np.zeros(groups)
    shuffle_variance = np.zeros(groups)
    for (block, some), rise in zip(tasks, in_parallel(rises, tasks, progress), strict=True):
        received = rise.sum(axis=2)
        total += received.sum(axis=0)
        influence[block] += received
        shuffle_variance += _variance_over_shuffles(rise, received)
        for repeat, givers in enumerate(donors[some, block]):
            influence[givers] += rise[:, :, repeat]
    say = rows.weight + sum(np.bincount(givers, rows.weight) for givers in donors) / repeats
    squares = np.einsum("n,ng,ng->g", times, influence, influence)
    return np.array(
        [total, squares, (times * say) @ influence, np.full(groups, (times * say) @ say), shuffle_variance]
    )


def _is_worth_sweeping(packed: PackedTrees, rows: int, repeats: int, most_block_rows: int) -> bool:
    """Only trees that are all crown can be swept, and only long runs of rows gain by it."""
    if most_block_rows < _LEAST_BLOCK_ROWS or np.diff(packed.roots).max() > _MOST_SWEPT_NODES:
        return False
    return packed.is_worth_sweeping(rows, repeats) and bool(packed.crowns.is_whole.all())


def _variance_over_shuffles(rise: Floats, received: Floats) -> Floats:
    """Of each group's total, from how each row's repeats differ. One repeat gives only an upper bound."""
    squares: Floats = np.einsum("ngr,ngr->g", rise, rise)
    repeats = rise.shape[2]
    if repeats == 1:
        return squares
    within: Floats = squares - np.einsum("ng,ng->g", received, received) / repeats
    return np.asarray(within.clip(0) * repeats / (repeats - 1))


def _outputs_afresh(
    packed: PackedTrees, deriver: Deriver | None, group_of: Ints, own: Floats, others: Floats
) -> tuple[Floats, Floats]:
    """`_outputs` for a median, which is no sum of trees, and for features that derive from several groups."""
    count, repeats, _ = others.shape
    unchanged, afresh = np.repeat(own.T, repeats, axis=1), []
    for group in range(int(group_of.max()) + 1):
        members, mixed = np.flatnonzero(group_of == group), np.array(unchanged, order="C")
        mixed[members] = others[:, :, members].reshape(count * repeats, -1).T
        if deriver:
            deriver.fill(mixed, members)
        afresh.append(packed.predict(mixed).reshape(count, repeats, -1))
    return packed.predict(np.ascontiguousarray(own.T)), np.stack(afresh, axis=1)


def _outputs(
    packed: PackedTrees, group_of: Ints, groups: int, own: Floats, others: Floats, is_swept: bool
) -> tuple[Floats, Floats]:
    """Each row's raw outputs, and those under each group's each shuffle.

    `others` is (rows, repeats, features): the rows whose values the shuffles bring.
    """
    from sapwood.model.compute.kernels.shuffling import REPEATS_A_PASS, add_changes
    from sapwood.model.compute.kernels.swept_shuffling import add_swept_changes

    count, repeats, _ = others.shape
    shuffled = np.repeat(own[:, :, None], REPEATS_A_PASS, axis=2)  # spare repeats change nothing
    shuffled[:, :, :repeats] = others.transpose(0, 2, 1)
    base = packed.starts(count)
    changes = np.zeros((len(base), count, groups, REPEATS_A_PASS))
    if is_swept:
        add_swept_changes(packed.crowns, packed.first_outputs, group_of, own, shuffled, base, changes)
    else:
        trees = packed.nodes, packed.codes, packed.roots, packed.first_outputs, packed.values
        add_changes(*trees, group_of, own, shuffled, base, changes)
    changes += base[:, :, None, None]
    return base.T, np.moveaxis(changes, 0, -1)[:, :, :repeats]
