"""In which direction a column moves the prediction, and together with which others."""

from collections.abc import Sequence

from sapwood.model.analyses.effects.dependence import POINTS, Dependence, PartialDependence
from sapwood.model.analyses.effects.interactions import (
    Interactions,
    PairStrengths,
    Partners,
    ShapInteractions,
)
from sapwood.model.application.analysing import AnalysisMethods
from sapwood.model.common.progress import Progress, silent


class EffectMethods(AnalysisMethods):
    def dependence(
        self,
        X: object = None,
        features: Sequence[str] | str | None = None,
        points: int = POINTS,
        *,
        quick: bool = False,
        progress: Progress = silent,
    ) -> Dependence:
        """Exact partial dependence: the mean prediction when all rows get one value in a column.

        Parameters
        ----------
        X
            The rows to average over, which also supply the values.
        features : str or sequence of str, optional
            Input columns. By default, all that reach the trees.
        points : int
            The most values of a column, up to 1,000: its quantiles, or its commonest categories.
        quick : bool
            Average over a sample where all rows would take long, as the window does.

        Returns
        -------
        Dependence
            `grid[name]` has the values, `values[name]` the probabilities or predictions, of shape
            (points, outputs), and `sentences[name]` the direction in words.
        """
        names = [features] if isinstance(features, str) else features
        return self.run(PartialDependence(names, points, quick), X, progress=progress)

    def interactions(
        self, X: object = None, *, quick: bool = False, progress: Progress = silent
    ) -> Interactions:
        """Exact path-dependent SHAP interaction values of the raw prediction, by input column.

        Parameters
        ----------
        X
            The rows to explain. More than 250 million values are refused.
        quick : bool
            Explain a sample where all rows would take long.

        Returns
        -------
        Interactions
            `values` has the shape (rows, columns, columns, outputs).
        """
        return self.run(ShapInteractions(quick), X, progress=progress)

    def partners(
        self, X: object = None, column: str | None = None, *, quick: bool = False, progress: Progress = silent
    ) -> Partners:
        """Which columns act together: the mean |SHAP interaction| of each pair, for any number of rows.

        Parameters
        ----------
        X
            The rows to average over.
        column : str, optional
            Only the pairs with this input column, which is quicker.
        quick : bool
            Average over a sample where all rows would take long, as the window does.

        Returns
        -------
        Partners
            `of(name)` gives a column's partners with their strengths, strongest first.
        """
        return self.run(PairStrengths(column, quick), X, progress=progress)
