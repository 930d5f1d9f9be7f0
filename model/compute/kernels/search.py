"""The best split of each feature at a node.

A row is an item with a class, an amount and a weight. For regression there is one class, and the
amount is the weighted distance from the mean, so Gini's Σ amount² / weight serves variance too.
"""

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints, Mask
from sapwood.model.compute.criteria import SCORE_ENTROPY, SCORE_ERROR
from sapwood.model.compute.kernels.compiling import inlined, kernel
from sapwood.model.compute.kernels.routing import index

ITEM = np.dtype([("amount", np.float64), ("weight", np.float64), ("class", np.int32), ("rows", np.int32)])
BEST = np.dtype(
    [
        ("gain", np.float64),
        ("threshold", np.float64),
        ("codes", np.int32),
        ("cells", np.int32),  # the lines of its tally, before the one for missing values
        ("cuts", np.int32),
        ("missing_left", np.bool_),
        ("missing_apart", np.bool_),  # then the gain is that among the rows with a value
    ],
    align=True,
)
_MOST_ENUMERATED = 8  # categories whose every subset is tried, with more than two classes
_MOST_ORDERINGS = 10


@inlined
def _term(amount: float, score: int) -> float:
    if score == SCORE_ENTROPY:
        return float(amount * np.log2(amount)) if amount > 0 else 0.0
    return amount * amount


@inlined
def _purity(terms: float, weight: float, score: int) -> float:
    """−weight × impurity, up to a constant that cancels in a decrease."""
    if score == SCORE_ENTROPY:
        return terms - _term(weight, score)
    return terms / weight


@inlined
def _largest(amounts: Floats) -> float:
    largest = 0.0
    for amount in amounts:
        largest = max(largest, amount)
    return largest


@kernel
def sweep(
    values: Floats,
    items: Array,
    present: int,
    classes: int,
    score: int,
    least_rows: int,
    missing_left: bool,
    gains: Floats,
) -> int:
    """Fill `gains[i]` with the decrease of a cut after item i, or −1, and return the best i.

    Items are in order of value, and those from `present` on have none.
    """
    left, right = np.zeros(classes), np.zeros(classes)
    weight = left_weight = 0.0
    rows = left_rows = 0
    for position in range(len(items)):
        item = items[position]
        weight, rows = weight + item["weight"], rows + item["rows"]
        if missing_left and position >= present:
            left[index(item["class"])] += item["amount"]
            left_weight, left_rows = left_weight + item["weight"], left_rows + item["rows"]
        else:
            right[index(item["class"])] += item["amount"]
    terms = left_terms = right_terms = 0.0
    for each in range(classes):
        terms += _term(left[each] + right[each], score)
        left_terms += _term(left[each], score)
        right_terms += _term(right[each], score)
    parent, best, best_gain = _purity(terms, weight, score), -1, -1.0
    if score == SCORE_ERROR:
        parent = _largest(left + right)
    for position in range(present):
        item = items[position]
        k, amount = index(item["class"]), item["amount"]
        left_terms += _term(left[k] + amount, score) - _term(left[k], score)
        right_terms += _term(right[k] - amount, score) - _term(right[k], score)
        left[k] += amount
        right[k] -= amount
        left_weight, left_rows = left_weight + item["weight"], left_rows + item["rows"]
        gain = -1.0
        is_cut = position + 1 == present or values[position + 1] != values[position]
        if is_cut and min(left_rows, rows - left_rows) >= least_rows and left_weight < weight:
            if score == SCORE_ERROR:
                both = _largest(left) + _largest(right)
            else:
                both = _purity(left_terms, left_weight, score)
                both += _purity(right_terms, weight - left_weight, score)
            gain = max(0.0, (both - parent) / weight)
        gains[position] = gain
        if gain > best_gain:
            best, best_gain = position, gain
    return best


@kernel
def gather(column: Floats, all_items: Array, order: Ints, values: Floats, items: Array) -> int:
    """Copy a node's rows in sorted order, and count those that have a value."""
    present = 0
    for position in range(len(order)):
        value = values[position] = column[index(order[position])]
        items[position] = all_items[index(order[position])]
        present += value == value
    return present


@kernel
def _improve(
    values: Floats,
    items: Array,
    present: int,
    classes: int,
    score: int,
    least_rows: int,
    gains: Floats,
    best: Array,
) -> int:
    """Sweep with the missing rows on each side. Return the cut if it beats `best[0]`, or −1."""
    found = -1
    for side in range(1 + (present < len(items))):
        cut = sweep(values, items, present, classes, score, least_rows, side == 1, gains)
        if cut >= 0 and gains[cut] > best[0]["gain"] * (1 + 1e-12):
            found, best[0]["gain"], best[0]["missing_left"] = cut, gains[cut], side == 1
    return found


@kernel
def _cells(values: Floats, items: Array, present: int, classes: int, codes: Ints, starts: Ints) -> int:
    """Merge the rows of each category and class into one item, in place. The missing ones come last."""
    slot_of, used, count, previous = np.full(classes, -1), 0, 0, -1.0
    for position in range(len(items)):
        code = values[position] if position < present else -2.0
        if code != previous:
            codes[count], starts[count], previous = code, used, code
            count += 1
        item = items[position]
        slot = slot_of[item["class"]]
        if slot < starts[count - 1]:
            slot_of[item["class"]] = used
            items[used] = item
            used += 1
        else:
            items[slot]["amount"] += item["amount"]
            items[slot]["weight"] += item["weight"]
            items[slot]["rows"] += item["rows"]
    starts[count] = used
    return count


@kernel
def _ranked(keys: Floats) -> Ints:
    """Shell sort, since numba takes seconds to compile numpy's."""
    order, gap = np.arange(len(keys)), len(keys)
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for position in range(gap, len(keys)):
            moving = order[position]
            while position >= gap and keys[order[position - gap]] > keys[moving]:
                order[position] = order[position - gap]
                position -= gap
            order[position] = moving
    return order


@kernel
def _best_subset(
    values: Floats,
    rows: Array,
    present: int,
    classes: int,
    score: int,
    least_rows: int,
    gains: Floats,
    best: Array,
    chosen: Ints,
) -> None:
    """Ordering categories by their mean is exact for regression and two classes.

    With more classes, few categories are enumerated, and many are ordered by each class in turn.
    """
    codes, starts = np.empty(len(rows) + 1, np.int32), np.empty(len(rows) + 1, np.int32)
    groups = _cells(values, rows, present, classes, codes, starts)
    count = groups - (present < len(rows))
    items, keys = rows[: starts[groups]].copy(), np.empty(count)
    enumerates = classes > 2 and count <= _MOST_ENUMERATED
    if enumerates:
        trials = 1 << max(0, count - 1)
    elif classes > 2:
        trials = min(classes, _MOST_ORDERINGS)
    else:
        trials = 1
    for trial in range(trials):
        for category in range(count):
            amount = weight = 0.0
            for cell in range(starts[category], starts[category + 1]):
                amount += rows[cell]["amount"] * (rows[cell]["class"] == trial)
                weight += rows[cell]["weight"]
            keys[category] = (trial >> category) & 1 if enumerates else amount / weight
        order, filled = _ranked(keys), 0
        for rank in range(count):
            for cell in range(starts[order[rank]], starts[order[rank] + 1]):
                values[filled], items[filled] = rank, rows[cell]
                filled += 1
        cut = _improve(values, items, filled, classes, score, least_rows, gains, best)
        if cut >= 0:
            best[0]["codes"] = values[cut] + 1
            for rank in range(best[0]["codes"]):
                chosen[rank] = codes[order[rank]]


@kernel
def _add_up(items: Array, line: Floats) -> None:
    """Fill one line of a `Tally`."""
    line[:] = 0
    weight = 0.0
    for position in range(len(items)):
        line[index(items[position]["class"])] += items[position]["amount"]
        weight += items[position]["weight"]
    line[-2], line[-1] = weight, len(items)


@kernel
def _tally_categories(values: Floats, items: Array, present: int, lines: Floats, codes: Ints) -> int:
    count = start = 0
    for position in range(present):
        if position + 1 == present or values[position + 1] != values[position]:
            _add_up(items[start : position + 1], lines[count])
            codes[count], start = values[position], position + 1
            count += 1
    _add_up(items[present:], lines[count])
    return count


@kernel
def best_splits(
    columns: Floats,
    all_items: Array,
    orders: Ints,
    first: int,
    classes: int,
    score: int,
    least_rows: int,
    code_starts: Ints,
    best: Array,
    chosen: Ints,
    parts_missing: bool,
    line_starts: Ints,
    lines: Floats,
    line_codes: Ints,
) -> None:
    """Fill `best` for the features from `first` on. A categorical one puts its codes in `chosen`.

    Each also fills its `lines` of a tally: its categories or its two sides, and then its missing values.
    """
    count = orders.shape[1]
    values, gains, items = np.empty(count), np.empty(count), np.empty(count, ITEM)
    for offset in range(len(best)):
        feature, own = first + offset, best[offset : offset + 1]
        own[0]["gain"], own[0]["threshold"], own[0]["codes"] = -1.0, np.nan, 0
        present = gather(columns[feature], all_items, orders[feature], values, items)
        tally = lines[line_starts[feature] :]
        if code_starts[feature + 1] > code_starts[feature]:
            codes = line_codes[line_starts[feature] :]
            own[0]["cells"] = _tally_categories(values, items, present, tally, codes)
            _best_subset(
                values,
                items,
                present,
                classes,
                score,
                least_rows,
                gains,
                own,
                chosen[code_starts[feature] :],
            )
            continue
        cut = -1
        if parts_missing and present > 0 and count - present >= least_rows:
            cut = _improve(values, items[:present], present, classes, score, least_rows, gains, own)
            own[0]["missing_apart"] = cut >= 0
        if cut < 0:
            cut = _improve(values, items, present, classes, score, least_rows, gains, own)
        if cut >= 0:
            own[0]["threshold"] = values[cut]  # the last value on the left
            own[0]["cells"] = 2
            _add_up(items[: cut + 1], tally[0])
            _add_up(items[cut + 1 : present], tally[1])
            _add_up(items[present:], tally[2])
            cuts = 0
            for position in range(present):
                cuts += gains[position] >= 0
            own[0]["cuts"] = cuts


@kernel
def keep_rows(orders: Ints, wanted: Mask, kept: Ints) -> None:
    """Each feature's sorted order, narrowed to the wanted rows."""
    for feature in range(len(orders)):
        filled, position = 0, 0
        while filled < kept.shape[1]:
            row = orders[feature, index(position)]
            kept[feature, index(filled)] = row
            filled += wanted[index(row)]
            position += 1
