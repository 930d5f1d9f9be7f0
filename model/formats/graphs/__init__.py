"""A tree as a user's networkx graph, with plain attributes. docs/api.md lists them."""

from sapwood.model.formats.graphs.reading import is_graph, read_graph
from sapwood.model.formats.graphs.writing import plain_graph

__all__ = ["is_graph", "plain_graph", "read_graph"]
