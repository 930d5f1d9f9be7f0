"""What every kind of result offers a script or a notebook."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import sapwood
from sapwood.gui.plots.catalogue import kinds_of
from sapwood.model.analyses.analysis import Result
from sapwood.model.common.notices import Caution

AWKWARD = r"<script>$\oops{$"
WITHIN = {"Side", "ShapMeans", "Shift"}  # steps and parts of other results


@pytest.fixture(scope="module", params=["classes", "numbers"])
def results(request):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({AWKWARD: rng.normal(size=400), "plan": rng.choice(["a", f"{AWKWARD}!"], 400)})
    y = table[AWKWARD] * (table.plan == "a") + rng.normal(size=400) / 4
    table["y"] = np.where(y > 0.3, f"{AWKWARD}?", "no") if request.param == "classes" else y
    model, other = (sapwood.fit(table, "y", depth=depth) for depth in (3, 1))
    comparison = sapwood.compare(model, other)
    found = [model.importance(), model.shap(), model.audit(), model.associations(), model.rules()]
    found += [model.score(), model.scores(), model.segments(), model.pruning_path()]
    found += [model.refit_without(["plan"]), model.dependence(), model.interactions(), model.partners()]
    found += [model.overview(), model.profile("plan")]
    return [*found, comparison, comparison.disagreements, model.explain_row(1)]


def descendants(kind):
    return {each for child in kind.__subclasses__() for each in (child, *descendants(child))}


def test_every_kind_of_result_is_tried_here_and_is_public(results):
    kinds = {kind.__name__ for kind in descendants(Result)} - WITHIN
    assert {type(result).__name__ for result in results} == kinds <= set(sapwood.__all__)


def test_names_frames_and_a_short_repr(results):
    for result in results:
        assert result.names and all(isinstance(name, str) for name in result.names)
        frame = result.to_frame()
        assert len(frame) and result.to_pandas().shape == frame.shape
        assert repr(result).startswith(f"<sapwood.{type(result).__name__}: ") and len(repr(result)) < 300


def test_html_keeps_text_as_text_and_shows_notices(results):
    for result in results:
        html = result.with_notes(Caution("Mind <this>."))._repr_html_()
        page = ElementTree.fromstring(html)
        assert page.find(".//script") is None and page.find(".//table") is not None
        assert "Mind <this>." in page.itertext() and "color" not in html


def test_every_kind_of_plot_is_drawn(results):
    for result in results:
        assert kinds_of(result), type(result)
        for kind in kinds_of(result):
            ax = Figure().subplots()
            assert sapwood.plot(result, kind, ax) is ax and ax.has_data()
            ax.figure.draw_without_rendering()


def test_a_long_table_is_cut():
    html = sapwood.Importance("mdi", tuple(map(str, range(500))), np.ones(500), "MDI")._repr_html_()
    assert html.count("<tr>") == 21 and "20 of 500 rows" in html


def test_only_results_are_plotted():
    with pytest.raises(sapwood.SapwoodError, match="Give a result"):
        sapwood.plot([1, 2])
