import os
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import sapwood
from sapwood.gui.plots.catalogue import kinds_of, plot_of
from sapwood.gui.plots.figure_picture import figure_picture
from sapwood.gui.widgets.drawing.output import picture_bytes

AWKWARD = r"_$\oops{$ --> <b>"


def model_of(labels):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    y = x + rng.normal(size=300)
    table = pd.DataFrame(
        {"x": x, "y": np.array(labels)[np.digitize(y, [0, 1][: len(labels) - 1])] if labels else y}
    )
    return sapwood.fit(table, "y", depth=2).with_leaf_name(1, AWKWARD).attach(table[["x"]], name=AWKWARD)


@pytest.mark.parametrize("labels", [("a", AWKWARD), ("a", "b", AWKWARD), ()])
def test_every_kind_draws_awkward_names_and_leaves_the_style_alone(labels):
    model = model_of(labels)
    style = dict(matplotlib.rcParams)
    for result in (model.scores(), model.segments(), model.pruning_path()):
        assert kinds_of(result)
        for kind in kinds_of(result):
            ax = Figure().subplots()
            assert sapwood.plot(result, kind, ax) is ax and ax.has_data()
            ax.figure.draw_without_rendering()
            assert len(plot_of(result, kind).table()) > 1
    assert dict(matplotlib.rcParams) == style
    with pytest.raises(sapwood.SapwoodError, match="no plot “pie”"):
        sapwood.plot(model.score(), "pie")


def test_a_plot_is_exported_in_every_format(qapp):
    picture = figure_picture(plot_of(model_of(("a", AWKWARD)).scores(), "lift")).worded("$1 or $2", None)
    assert ElementTree.fromstring(picture_bytes(picture, "svg"))[0].text == "$1 or $2"
    assert picture_bytes(picture, "png").startswith(b"\x89PNG")
    assert b"/Subtype /Image" not in picture_bytes(picture, "pdf")
    assert picture_bytes(picture, "csv").decode("utf-8-sig").splitlines()[-1].startswith("held out,1")


def test_plotting_needs_no_qt():
    script = (
        "import sys, sapwood; from sapwood.resources import SAMPLES_FOLDER as F\n"
        "assert 'matplotlib' not in sys.modules\n"
        "assert sapwood.plot(sapwood.fit(F / 'customers.csv', 'churn', depth=1).score()).has_data()\n"
        "assert 'PySide6' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, env={**os.environ, "MPLBACKEND": "agg"})
