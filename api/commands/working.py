"""Print or write the calculation of a node, or the sum behind a feature's bar."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sapwood.commands.arguments import export_picture, load_model, suffix_of, tree_of
from sapwood.commands.options import MODEL_FILE, part_option, picture_options, tree_option, whole
from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.common.errors import SapwoodError, quoted
from sapwood.model.teaching.working.features import feature_working
from sapwood.model.teaching.working.nodes import node_working
from sapwood.model.teaching.working.steps import Working
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.tree import Tree
from sapwood.qt_setup import application
from sapwood.terminal import printable


def _branches(text: str) -> list[int]:
    return [whole(1)(each.strip()) for each in text.split(",")]


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    part_option(parser)
    tree_option(parser)
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument(
        "--node",
        type=_branches,
        default=[],
        metavar="B,B…",
        help="the branches that lead to it, counting from 1 on the left, such as 2,1 (default: the root)",
    )
    subject.add_argument("--feature", metavar="NAME", help="the sum of this feature's splits")
    picture_options(parser, "txt|tex|png|svg|pdf", required=False)


def run(arguments: Namespace) -> None:
    if arguments.output and suffix_of(arguments) not in ("txt", "tex", "png", "svg", "pdf"):
        raise SapwoodError("End the name in .txt, .tex, .png, .svg or .pdf.")
    model = load_model(arguments)
    attribution, tree = model.importance().attribution, tree_of(arguments, model)
    assert attribution
    if arguments.feature is None:
        working = node_working(attribution, Place(tree, _node_at(model.ensemble.trees[tree], arguments.node)))
    else:
        working = _feature_working(attribution, arguments.feature)
    if not arguments.output:
        print(printable(working.as_text()), end="")
        return
    application(needs_display=False)
    from sapwood.gui.inspector.working_picture import working_picture

    export_picture(working_picture(working), arguments)


def _node_at(tree: Tree, branches: list[int]) -> int:
    node = 0
    for depth, branch in enumerate(branches):
        children = tree.shape.children(node)
        if branch > len(children):
            where = f"Node {','.join(map(str, branches[:depth]))}" if depth else "The root"
            what = f"has {len(children)} branches" if children else "is a leaf"
            raise SapwoodError(f"{where} {what}, so it has no branch {branch}.")
        node = children[branch - 1]
    return node


def _feature_working(attribution: Attribution, name: str) -> Working:
    if name not in attribution.names:
        raise SapwoodError(f"The model has no feature “{name}”. It has {quoted(attribution.names, 12)}.")
    return feature_working(attribution, attribution.names.index(name))
