"""Write the reference in docs/api.md from the docstrings: uv run scripts/make_reference.py"""

import inspect
import re
import textwrap
from pathlib import Path

import sapwood

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
HEADING = "## Reference\n"
FUNCTIONS = ("load", "fit", "show", "compare", "plot")
# The rest of Model's methods serve the window.
METHODS = {
    "Importance and verdicts": "importance audit overview profile associations refit_without",
    "Explaining": "shap dependence interactions partners explain_row",
    "Predicting and scoring": "predict write_predictions predict_raw score scores segments",
    "One tree": "rules graph pruning_path pruned",
    "Attached rows": "attach table_names using detach with_changed_table",
    "Names and changes": (
        "feature_names input_names classes with_classes with_class_name with_event with_cutoff "
        "with_leaf_name with_columns with_transformed_rows stopped_early save"
    ),
}


def call(name: str, member: object) -> str:
    if not inspect.isfunction(member):
        return name
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(member).parameters.values()
        if each.name not in ("self", "progress")
    ]
    return re.sub(r"Reading\(.*?\)(?=, \w+=|\)$)", "Reading()", f"{name}{inspect.Signature(parameters)}")


def one_line(text: str) -> str:
    return " ".join(text.split())


def items(section: str) -> list[tuple[str, str]]:
    """Each unindented line of a NumPy-style section, with the text that is indented below it."""
    return [
        (head, one_line(text)) for head, text in re.findall(r"^(\S.*)((?:\n +.*)*)", section, re.MULTILINE)
    ]


def described(member: object) -> list[str]:
    """Paragraphs of Markdown. Examples stay in the docstring."""
    summary, *rest = re.split(r"^(\w+)\n-{3,}\n", inspect.getdoc(member) or "", flags=re.MULTILINE)
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    paragraphs = [textwrap.fill(one_line(each), 120) for each in summary.strip().split("\n\n")]
    lines = []
    for head, text in items(sections.get("Parameters", "") + sections.get("Attributes", "")):
        name, _, kind = head.partition(" : ")
        if name != "progress":
            lines.append(f"- `{name}`" + (f" ({kind})" if kind else "") + (f": {text}" if text else ""))
    for title in ("Returns", "Raises"):
        lines += [f"- {title} `{head}`. {text}".rstrip() for head, text in items(sections.get(title, ""))]
    return [*paragraphs, "\n".join(lines)] if lines else paragraphs


def entry(name: str, member: object) -> list[str]:
    return [f"#### `{call(name, member)}`", *described(member)]


def reference() -> str:
    parts = ["### Functions"]
    for name in FUNCTIONS:
        parts += entry(name, getattr(sapwood, name))
    parts += ["### Model", *described(sapwood.Model)]
    for title, names in METHODS.items():
        parts.append(f"### {title}")
        for name in names.split():
            parts += entry(f"model.{name}", getattr(sapwood.Model, name))
    parts.append("### Results, settings and errors")
    for name in sapwood.__all__:
        if name not in (*FUNCTIONS, "Model"):
            parts += entry(name, getattr(sapwood, name))
    return "\n" + "\n\n".join(parts) + "\n"


def page() -> str:
    return PAGE.read_text("utf-8").partition(HEADING)[0] + HEADING + reference()


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
