"""The measures of impurity. An ensemble stores the name of one, and `criterion_named` gives the object."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.common.errors import SapwoodError, quoted, refuse_if
from sapwood.model.compute.expressions import Expression, Log2, Number, Product, Square, Sum
from sapwood.model.tree.ensemble import CriterionName, Ensemble
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Tree
from sapwood.model.tree.validation import validate

# The ways in which the search kernel can score a side of a split.
SCORE_SQUARES = 0
SCORE_ENTROPY = 1
SCORE_ERROR = 2


class Criterion:
    name: CriterionName
    title: str
    statistics: Statistics  # what nodes must hold for it to be computed
    spellings: tuple[str, ...] = ()  # other names that a document may use
    formula: tuple[str, str] | None = None  # as text and as LaTeX
    decrease_title = "Impurity decrease"
    scores_by_decrease = True
    is_rational = True  # whole counts give an exact fraction
    in_bits = False
    is_deviance = False  # stated, yet its nodes predict their means, which held-out rows can test
    _score: int | None = None

    @property
    def impurity_title(self) -> str:
        """What a node's figure is called."""
        return self.title

    def score(self, decrease: float, sizes: Floats) -> float:
        """What a split with branches of these sizes is chosen by."""
        return decrease

    def fits(self, statistics: Statistics) -> bool:
        """Whether such figures can go by this criterion. Stated ones may be any impurity."""
        if statistics.is_stated:
            return not self.statistics.has_gains
        return statistics is self.statistics

    def impurities(self, tree: Tree) -> Floats:
        if not self.fits(tree.statistics):
            raise SapwoodError(self.mismatch(tree.statistics))
        return self.of_counts(tree.counts) if tree.statistics.has_counts else tree.impurity

    def of_counts(self, counts: Floats) -> Floats:
        """The impurity of each row of class counts."""
        return self._of_shares(class_shares(counts)) + 0.0  # never −0

    def _of_shares(self, shares: Floats) -> Floats:
        raise SapwoodError(self.mismatch(Statistics.COUNTS))

    def written_out(self, shares: Sequence[Expression]) -> Expression:
        """The formula, filled in with the shares of the classes that are present."""
        raise SapwoodError(self.mismatch(Statistics.COUNTS))

    @property
    def search_score(self) -> int:
        if self._score is None:
            raise SapwoodError(f"Sapwood cannot search for splits by the criterion “{self.name}”.")
        return self._score

    def mismatch(self, held: Statistics) -> str:
        return f"{self.title} needs {self.statistics.description}, and this tree holds {held.description}."


class Gini(Criterion):
    name = "gini"
    title = "Gini"
    statistics = Statistics.COUNTS
    formula = ("1 − Σ pₖ²", r"1 - \sum{p_k^2}")
    _score = SCORE_SQUARES

    def _of_shares(self, shares: Floats) -> Floats:
        return _expected(1 - shares, shares)

    def written_out(self, shares: Sequence[Expression]) -> Expression:
        return Sum((Number(1),), tuple(Square(share) for share in shares))


class Entropy(Criterion):
    name: CriterionName = "entropy"
    title = "Entropy"
    statistics = Statistics.COUNTS
    spellings: tuple[str, ...] = ("log_loss",)
    formula = ("−Σ pₖ log₂ pₖ", r"-\sum{p_k \log_2 p_k}")
    decrease_title = "Information gain"
    is_rational = False
    in_bits = True
    _score = SCORE_ENTROPY

    def _of_shares(self, shares: Floats) -> Floats:
        return _expected(-np.log2(np.where(shares > 0, shares, 1)), shares)

    def written_out(self, shares: Sequence[Expression]) -> Expression:
        return Sum((), tuple(Product(share, Log2(share)) for share in shares))


class GainRatio(Entropy):
    """It chooses the split. Impurity and importance stay entropy's."""

    name = "gain_ratio"
    title = "Gain ratio"
    spellings = ()
    scores_by_decrease = False

    @property
    def impurity_title(self) -> str:
        return Entropy.title

    def split_information(self, sizes: Floats) -> float:
        return float(self.of_counts(sizes[None])[0])

    def score(self, decrease: float, sizes: Floats) -> float:
        return float(ratio(decrease, self.split_information(sizes)))


class Misclassification(Criterion):
    name = "error"
    title = "Error"
    statistics = Statistics.COUNTS
    spellings = ("misclassification",)
    formula = ("1 − max pₖ", r"1 - \max_k p_k")
    _score = SCORE_ERROR

    def _of_shares(self, shares: Floats) -> Floats:
        return np.where(shares.any(axis=1), 1 - shares.max(axis=1, initial=0), 0)

    def written_out(self, shares: Sequence[Expression]) -> Expression:
        return Sum((Number(1),), (max(shares, key=lambda share: share.written(0).value),))


class Variance(Criterion):
    name = "variance"
    title = "Variance"
    statistics = Statistics.MOMENTS
    spellings = ("squared_error", "mse")
    formula = ("Σ (y − ȳ)² / N", r"\frac{1}{N}\sum{(y - \bar{y})^2}")
    _score = SCORE_SQUARES


class AbsoluteError(Criterion):
    name = "absolute_error"
    title = "Absolute error"
    statistics = Statistics.STATED


class Poisson(Criterion):
    name = "poisson"
    title = "Poisson"
    statistics = Statistics.STATED
    is_deviance = True


class Gain(Criterion):
    name = "gain"
    title = "Gain"
    statistics = Statistics.GAINS


CRITERIA: tuple[Criterion, ...] = (
    Gini(),
    Entropy(),
    GainRatio(),
    Misclassification(),
    Variance(),
    AbsoluteError(),
    Poisson(),
    Gain(),
)


def class_shares(counts: Floats) -> Floats:
    return ratio(counts, counts.sum(axis=1, keepdims=True))


def _expected(values: Floats, shares: Floats) -> Floats:
    means: Floats = np.einsum("nk,nk->n", shares, values)
    return means


def criterion_named(name: str) -> Criterion:
    for criterion in CRITERIA:
        if criterion.name == name:
            return criterion
    computed = [criterion.name for criterion in CRITERIA if criterion.formula]
    raise SapwoodError(f"There is no criterion “{name}”. Use one of {quoted(computed)}.")


def why_not_criterion(ensemble: Ensemble, name: str) -> str:
    criterion = criterion_named(name)
    held = ensemble.statistics
    if name == ensemble.criterion:
        return ""
    if held.is_stated or held.has_gains:
        return "This model's figures are stated, so they cannot be recomputed by another criterion."
    return "" if criterion.fits(held) else criterion.mismatch(held)


def set_criterion(ensemble: Ensemble, name: str) -> Ensemble:
    """Measure the same figures by another criterion."""
    refuse_if(why_not_criterion(ensemble, name))
    if name == ensemble.criterion:
        return ensemble
    return replace(ensemble.with_trees(ensemble.trees), criterion=criterion_named(name).name)


def can_name_criterion(ensemble: Ensemble) -> bool:
    return ensemble.typed and ensemble.statistics.is_stated


def name_criterion(ensemble: Ensemble, name: str) -> Ensemble:
    """Say what typed figures are. They stay as they were typed."""
    criterion = criterion_named(name)
    if not criterion.fits(ensemble.statistics):
        raise SapwoodError(criterion.mismatch(ensemble.statistics))
    return validate(replace(ensemble, criterion=criterion.name))
