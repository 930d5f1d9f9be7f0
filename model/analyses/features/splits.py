"""Training importance by input column, and the splits that it comes from."""

from dataclasses import dataclass

from sapwood.model.analyses.importance.attribution import Options, attribute
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.arrays import ratio
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import Question, question


@dataclass(frozen=True)
class StrongSplit:
    tree: int
    node: int
    question: Question
    share: float  # of all the model's training importance

    @property
    def branch(self) -> int:
        """The one that the question's own words describe."""
        return 0 if self.question.parts else self.question.yes

    def words(self, most_labels: int = 2) -> str:
        if self.question.parts:
            return f"{len(self.question.parts):,} branches"
        return self.question.answer(self.branch, most_labels)


class TrainingShares:
    """By the measure that the model's own library reports, as in the audit."""

    def __init__(self, ensemble: Ensemble) -> None:
        self.ensemble = ensemble
        options = Options(merge_one_hot=bool(ensemble.inputs))
        self._attribution = attribute(ensemble, default_method(ensemble), options)
        self.importance = self._attribution.importance
        bars = self._attribution.bar_of_feature.tolist()
        self._bars = {each.input_name: bar for each, bar in zip(ensemble.features, bars, strict=True)}

    def bar_name(self, name: str) -> str:
        """Outside a pipeline the bars name features, which the user may have renamed."""
        return self.importance.names[self._bars[name]] if name in self._bars else name

    def value_in(self, measure: Importance, name: str) -> float:
        """For a measure with the same bars."""
        return float(measure.values[self._bars[name]]) if name in self._bars else 0.0

    def share(self, name: str) -> float:
        return float(self.importance.share_values[self._bars[name]]) if name in self._bars else 0.0

    def is_used(self, name: str) -> bool:
        return name in self._bars and bool(self._attribution.split_counts[self._bars[name]])

    def strongest_splits(self, name: str, most: int) -> list[StrongSplit]:
        if name not in self._bars:
            return []
        splits, ensemble = self._attribution.splits_of(self._bars[name]), self.ensemble
        shares = ratio(splits.value[:most], self.importance.total).tolist()
        return [
            StrongSplit(tree, node, question(ensemble, ensemble.trees[tree], node), share)
            for tree, node, share in zip(
                splits.tree[:most].tolist(), splits.node.tolist(), shares, strict=False
            )
        ]
