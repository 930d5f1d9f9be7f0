"""The application layer: what the window, the command line and scripts all work through.

Defaults, seeds and sampling are settled here or below, never in a front end.
"""

from sapwood.model.application.editing import EditMethods
from sapwood.model.application.predicting import PredictMethods
from sapwood.model.application.scoring import ScoreMethods
from sapwood.model.application.single_rows import SingleRowMethods
from sapwood.model.application.surveying import SurveyMethods


class Model(ScoreMethods, SurveyMethods, SingleRowMethods, EditMethods, PredictMethods):
    """A tree or an ensemble, with any rows that are attached to it.

    `sapwood.load` and `sapwood.fit` make one. It never changes: methods that edit it return another.

    Wherever a method takes rows, `X` is an array, a data frame or the path of a table, and frames and
    tables are matched by column name. `y` and `weight` are values, or names of columns of `X`. Without
    `X`, a model uses the rows held out of its own table. Slow methods take `progress`, a function that
    receives numbers from 0 to 1.

    Examples
    --------
    >>> import sapwood
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> model = sapwood.load(DecisionTreeClassifier().fit([[0], [1], [2], [3]], [0, 0, 1, 1]))
    >>> model.importance().raw
    {'x0': 0.5}
    """
