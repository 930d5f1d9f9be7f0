"""A report as a list of blocks, written out as one HTML file or as a PDF."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sapwood.gui.plots.pages import Pages, pdf_of
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.svg import svg_text
from sapwood.gui.widgets.drawing.text import BODY, HEADING, STRONG, Style
from sapwood.gui.widgets.drawing.theme import LIGHT
from sapwood.model.common.errors import SapwoodError

_STYLE = f"""
body {{ font: 15px/1.5 system-ui, sans-serif; color: {LIGHT.text};
  max-width: 940px; margin: 2em auto; padding: 0 1em; }}
svg {{ max-width: 100%; height: auto; display: block; margin: 1em 0; }}
table {{ border-collapse: collapse; width: 100%; }}
td {{ border-top: 1px solid {LIGHT.line}; padding: 6px 14px 6px 0; vertical-align: top; }}
td:first-child {{ font-weight: 600; overflow-wrap: anywhere; min-width: 8em; }}
td:nth-child(2) {{ font-weight: 600; white-space: nowrap; }}
th {{ text-align: left; font-weight: 400; color: {LIGHT.muted}; padding: 6px 14px 6px 0; }}
.figures {{ margin: 1em 0; }}
.figures td:nth-child(2) {{ font-weight: 400; }}
"""


@dataclass(frozen=True)
class Heading:
    text: str
    keep: int = 90  # the height that must follow it on its page


@dataclass(frozen=True)
class Entries:
    """Lines of a name, a word in a colour, and a sentence."""

    lines: Sequence[tuple[str, str, str, str]]


@dataclass(frozen=True)
class Figures:
    """A table of short cells, with a name at the start of each line."""

    header: Sequence[str]
    lines: Sequence[Sequence[str]]


Block = str | Heading | Entries | Figures | Picture


@dataclass(frozen=True)
class Report:
    title: str
    blocks: Sequence[Block]


def _html_line(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _html_of(block: Block) -> str:
    if isinstance(block, Picture):
        return svg_text(block)
    if isinstance(block, Heading):
        return f"<h2>{html.escape(block.text)}</h2>"
    if isinstance(block, str):
        return f"<p>{html.escape(block)}</p>"
    if isinstance(block, Figures):
        lines = [_html_line("th", block.header), *(_html_line("td", line) for line in block.lines)]
        return "\n".join(['<table class="figures">', *lines, "</table>"])
    rows = (
        (
            f"<tr><td>{html.escape(name)}</td><td "
            f'style="color:{colour}">{html.escape(word)}</td><td>{html.escape(sentence)}</td></tr>'
        )
        for name, word, colour, sentence in block.lines
    )
    return "\n".join(["<table>", *rows, "</table>"])


def _html(report: Report) -> bytes:
    title = html.escape(report.title)
    head = (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="viewport" '
        f'content="width=device-width">\n<title>{title}</title>'
    )
    return "\n".join(
        [head, f"<style>{_STYLE}</style>", f"<h1>{title}</h1>", *map(_html_of, report.blocks), "</html>\n"]
    ).encode()


def _print(report: Report, pages: Pages) -> None:
    pages.paragraph(report.title, Style(22, True))
    for block in report.blocks:
        if isinstance(block, Picture):
            pages.picture(block)
        elif isinstance(block, Heading):
            pages.paragraph(block.text, HEADING, before=12, keep=block.keep)
        elif isinstance(block, str):
            pages.paragraph(block)
        elif isinstance(block, Figures):
            shares = [0.25, *[0.75 / (len(block.header) - 1)] * (len(block.header) - 1)]
            for line in (block.header, *block.lines):
                ink = LIGHT.muted if line is block.header else LIGHT.text
                pages.columns([(cell, BODY, ink, share) for cell, share in zip(line, shares, strict=True)])
        else:
            for name, word, colour, sentence in block.lines:
                pages.columns(
                    [
                        (name, STRONG, LIGHT.text, 0.22),
                        (word, STRONG, colour, 0.15),
                        (sentence, BODY, LIGHT.text, 0.63),
                    ]
                )


def report_bytes(report: Report, suffix: str) -> bytes:
    writers: dict[str, Callable[[], bytes]] = {
        "html": lambda: _html(report),
        "pdf": lambda: pdf_of(report.title, lambda pages: _print(report, pages)),
    }
    if suffix not in writers:
        raise SapwoodError("A report is written as HTML or PDF. End the name in .html or .pdf.")
    return writers[suffix]()
