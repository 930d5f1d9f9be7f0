"""Commands that ask whether a ranking can be trusted."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from sapwood.gui.pages.features.groups_window import GroupsWindow
from sapwood.gui.pages.features.refit_window import RefitWindow
from sapwood.gui.pages.features.shap_window import ShapWindow
from sapwood.gui.panels.live_panel import Windows
from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.state.selection import Page
from sapwood.gui.state.workspace import Workspace
from sapwood.model.analyses.refit import why_not_refit
from sapwood.model.compute.prediction import why_not_route


def trust_entries(workspace: Workspace, window: QWidget) -> list[Entry]:
    show = Windows(workspace, window).show

    def takes_rows() -> bool:
        return not why_not_route(workspace.document.ensemble)

    commands = [
        Command(
            "audit",
            "Audit",
            partial(workspace.selection.show_page, Page.FEATURES),
            ("Ctrl+Shift+A",),
            partial(workspace.measures.why_not_method, "permutation"),
        ),
        Command(
            "shap_plots",
            "SHAP beeswarm and dependence",
            partial(show, ShapWindow, "SHAP values", 860, 560),
            (),
            partial(workspace.measures.why_not_method, "shap"),
        ),
        Command(
            "groups",
            "Related columns",
            partial(show, GroupsWindow, "Related columns", 980, 620),
            (),
            lambda: "" if workspace.document.dataset else "No table is attached.",
        ),
        Command(
            "refit",
            "Refit without…",
            partial(show, RefitWindow, "Refit without some columns", 980, 520),
            (),
            lambda: why_not_refit(workspace.document.ensemble, workspace.document.dataset),
        ),
    ]
    return [replace(command, applies=takes_rows) for command in commands]
