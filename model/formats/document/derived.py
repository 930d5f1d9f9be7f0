"""Between the records of hashed labels and derived features, and their classes in memory."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.document.records import HashingRecord, MatchRecord, StatisticRecord, TallyRecord
from sapwood.model.tree.derived import Combination, Cut, Derived, Match, Statistic, Tally
from sapwood.model.tree.features import Feature
from sapwood.model.tree.hashing import Hashing, KnownHashes


def hashing_from(record: HashingRecord) -> Hashing:
    return Hashing(KnownHashes(frozenset(record.hashes), record.complete, record.partial), record.labels)


def hashing_record(hashing: Hashing) -> HashingRecord:
    known = hashing.known
    return HashingRecord(tuple(sorted(known.hashes)), known.complete, known.partial, hashing.labels)


def numbered_tallies(features: Iterable[Feature]) -> dict[Tally, int]:
    tallies = dict.fromkeys(each.derived.tally for each in features if isinstance(each.derived, Statistic))
    return {tally: number for number, tally in enumerate(tallies)}


def tally_from(record: TallyRecord) -> Tally:
    combination = Combination(
        record.labelled,
        tuple(Cut(*cut) for cut in record.cuts),
        tuple(Match(*each) for each in record.matches),
    )
    counts = np.array(record.counts, float).reshape(len(record.keys), -1)
    return Tally(combination, record.kind, np.array(record.keys, np.int64), counts, record.denominator)


def tally_record(tally: Tally) -> TallyRecord:
    combination, counts = tally.combination, tally.counts.ravel()
    are_whole = (np.abs(counts) < 2**53).all() and not (counts % 1).any()
    return TallyRecord(
        kind=tally.kind,
        labelled=combination.labelled,
        keys=tuple(tally.keys.tolist()),
        counts=tuple((counts.astype(np.int64) if are_whole else counts).tolist()),
        cuts=tuple((cut.feature, cut.border, cut.missing_passes) for cut in combination.cuts),
        matches=tuple((match.feature, match.code) for match in combination.matches),
        denominator=tally.denominator,
    )


def derived_from(record: MatchRecord | StatisticRecord, tallies: Sequence[Tally]) -> Derived:
    if isinstance(record, MatchRecord):
        return Match(record.feature, record.hash)
    if record.tally >= len(tallies):
        raise SapwoodError("A statistic is made from a tally that the document does not have.")
    return Statistic(tallies[record.tally], record.target_class, record.prior, record.prior_weight)


def derived_record(derived: Derived, tallies: Mapping[Tally, int]) -> MatchRecord | StatisticRecord:
    if isinstance(derived, Match):
        return MatchRecord(derived.feature, derived.code)
    return StatisticRecord(tallies[derived.tally], derived.target_class, derived.prior, derived.prior_weight)
