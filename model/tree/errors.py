"""A refusal that concerns one node."""

from typing import Any

from sapwood.model.common.errors import SapwoodError


class NodeError(SapwoodError):
    """`problem` continues a sentence that begins with the node, so a caller can name it in its own way."""

    def __init__(self, node: object, problem: str) -> None:
        super().__init__(f"Node {node_name(node)} {problem}.")
        self.node = node
        self.problem = problem

    def __reduce__(self) -> tuple[Any, ...]:
        return NodeError, (self.node, self.problem)


def node_name(node: object) -> str:
    return f"“{node[:60]}”" if isinstance(node, str) else str(node)
