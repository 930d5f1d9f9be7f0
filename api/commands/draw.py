"""Draw one tree."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sapwood.commands.arguments import export_picture, load_model, suffix_of, tree_of
from sapwood.commands.options import MODEL_FILE, part_option, picture_options, tree_option, whole
from sapwood.qt_setup import application

_MOST_PNG_LEAVES = 64  # side by side, before the picture is too wide to open comfortably


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    part_option(parser)
    tree_option(parser)
    parser.add_argument(
        "--depth",
        type=whole(0),
        metavar="D",
        help="fold below this depth (default: draw all that the format can hold)",
    )
    picture_options(parser, "png|svg|pdf", required=True)


def run(arguments: Namespace) -> None:
    model = load_model(arguments)
    tree = tree_of(arguments, model)
    application(needs_display=False)
    from sapwood.gui.canvas.export import tree_picture
    from sapwood.gui.canvas.layout import UNLIMITED, Folding, readable_depth

    depth, shape = arguments.depth, model.ensemble.trees[tree].shape
    if depth is None:
        is_png = suffix_of(arguments) == "png"
        depth = readable_depth(shape, _MOST_PNG_LEAVES, most_levels=60) if is_png else UNLIMITED
    attribution = model.importance().attribution
    assert attribution
    export_picture(
        tree_picture(attribution, tree, Folding(depth)),
        arguments,
    )
