"""A result as a notebook shows it. It sets no colour of its own, so that it suits any theme."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from numbers import Integral, Real
from typing import Any

from sapwood.model.common.arrays import Array
from sapwood.model.common.notices import Caution
from sapwood.model.common.numerals import brief, counted

_MOST_ROWS, _MOST_COLUMNS, _MOST_LETTERS, _MOST_NOTES = 20, 14, 400, 12


def _text(words: str) -> str:
    """A dollar stands alone, because notebooks typeset what lies between two of them."""
    if len(words) > _MOST_LETTERS:
        words = f"{words[: _MOST_LETTERS - 1]}…"
    return escape(words).replace("$", "<span>$</span>")


def _words(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value)
    if isinstance(value, Integral):
        return str(value).replace("-", "−")
    if isinstance(value, Real):
        return "" if math.isnan(value) else brief(float(value))
    if isinstance(value, tuple | list):
        return ", ".join(map(_words, value))
    return str(value)


def _table(columns: Mapping[str, Sequence[Any] | Array]) -> str:
    shown = {name: list(columns[name][:_MOST_ROWS]) for name in list(columns)[:_MOST_COLUMNS]}
    sides = ["right" if any(isinstance(each, Real) for each in cells) else "left" for cells in shown.values()]

    def line(tag: str, cells: Sequence[object]) -> str:
        written = (
            f'<{tag} style="text-align:{side}">{_text(_words(cell))}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(written)}</tr>"

    body = "".join(line("td", cells) for cells in zip(*shown.values(), strict=True))
    return f"<table><thead>{line('th', list(shown))}</thead><tbody>{body}</tbody></table>"


def _aside(words: str) -> str:
    return f'<div style="opacity:0.7;font-size:90%">{_text(words)}</div>'


def as_html(
    kind: str, headline: str, columns: Mapping[str, Sequence[Any] | Array], notes: Sequence[str]
) -> str:
    """Cautions stand above the table, and all of them are shown."""
    parts = [f"<div><b>{kind}</b>: {_text(headline)}</div>"]
    parts += [
        f'<div style="border-left:3px solid #e69f00;padding-left:0.6em;margin:0.4em 0">{_text(note)}</div>'
        for note in notes
        if isinstance(note, Caution)
    ]
    rows = len(next(iter(columns.values()), ()))
    if rows:
        parts.append(_table(columns))
    sizes = ((rows, _MOST_ROWS, "rows"), (len(columns), _MOST_COLUMNS, "columns"))
    if cut := [f"{most} of {size:,} {noun}" for size, most, noun in sizes if size > most]:
        parts.append(_aside(f"The first {' and '.join(cut)}. to_frame() gives the whole result."))
    background = [note for note in notes if not isinstance(note, Caution)]
    parts += map(_aside, background[:_MOST_NOTES])
    if len(background) > _MOST_NOTES:
        parts.append(_aside(f"And {counted(len(background) - _MOST_NOTES, 'more note')}, in .notes."))
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
