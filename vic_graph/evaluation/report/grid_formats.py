"""The grid as text, Markdown, LaTeX and HTML. A name from a run stays text in each."""

import html
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len

from vic_graph.display.terminal import printable
from vic_graph.evaluation.analysis.scores import is_score
from vic_graph.evaluation.report import wording
from vic_graph.evaluation.report.grid import Column, Grid, Row

_MARKDOWN = str.maketrans({sign: f"\\{sign}" for sign in "\\`*_[]<>|&~$"})
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
_GAP = "  "


class _Figures(NamedTuple):
    value: str
    change: str = ""
    mark: str = ""

    def __str__(self) -> str:
        return f"{self.value} ({self.change}{self.mark})" if self.change else self.value


def as_text(grid: Grid, width: int) -> str:
    """Columns that would pass `width` go into a further block."""
    names = ["", "", ""]
    for model, rows in _by_model(grid):
        names += [_line(model)] * bool(model) + [_GAP + _line(_method(row)) for row in rows]
    # A model's name has its line to itself, and may run on under the columns.
    left = max(cell_len(_GAP + _line(_method(row))) for row in grid.rows)
    blocks: list[list[str]] = []
    for column in grid.columns:
        cells = _text_column(grid, column)
        if not blocks or cell_len(blocks[-1][0] + _GAP + cells[0]) > width:
            blocks.append([_padded(name, left) for name in names])
        blocks[-1] = [line + _GAP + cell for line, cell in zip(blocks[-1], cells, strict=True)]
    tables = ["\n".join(line.rstrip() for line in block) for block in blocks]
    notes = "\n".join(textwrap.fill(_line(note), width) for note in _notes(grid))
    return "\n\n".join([*tables, notes])


def _text_column(grid: Grid, column: Column) -> list[str]:
    digits = max(len(_figures(column, row).value) for row in grid.rows)
    cells = [_line(column.title), wording.metric_name(column.metric), _size(column)]
    for model, rows in _by_model(grid):
        figures = (_figures(column, row) for row in rows)
        cells += [""] * bool(model)
        cells += [str(each._replace(value=each.value.rjust(digits))) for each in figures]
    return [_padded(cell, max(map(cell_len, cells))) for cell in cells]


def as_markdown(grid: Grid) -> str:
    def escaped(text: object) -> str:
        return _line(str(text)).translate(_MARKDOWN)

    titles = (f"{c.title} ({wording.metric_name(c.metric)}, {_size(c)})" for c in grid.columns)
    lines = [["Model", "Method", *titles], ["---"] * (2 + len(grid.columns))]
    for model, rows in _by_model(grid):
        for row in rows:
            figures = (str(_figures(column, row)) for column in grid.columns)
            lines.append([model if row is rows[0] else "", _method(row), *figures])
    table = "\n".join(f"| {' | '.join(map(escaped, line))} |" for line in lines)
    return f"{table}\n\n{escaped(' '.join(_notes(grid)))}"


def as_latex(grid: Grid) -> str:
    """It needs no package."""

    def escaped(text: str) -> str:
        return re.sub("-(?=-)", "-{}", _line(text).translate(_LATEX))  # Two would make a dash.

    def line(first: str, rest: Iterator[str]) -> str:
        return " & ".join([first, *rest]) + r" \\"

    def cell(figures: _Figures) -> str:
        value, change, mark = figures
        return rf"{value} {{\scriptsize (${change}{mark and '^{*}'}$)}}" if change else value

    lines = [
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        r"\makebox[\linewidth]{%",  # One that is too wide shares both margins.
        rf"\begin{{tabular}}{{{'l' * (1 + len(grid.columns))}}}",
        r"\hline",
        line("", (escaped(column.title) for column in grid.columns)),
        line("", (escaped(wording.metric_name(column.metric)) for column in grid.columns)),
        line("", (_size(column) for column in grid.columns)),
    ]
    for model, rows in _by_model(grid):
        heading = rf"\multicolumn{{{1 + len(grid.columns)}}}{{l}}{{\textbf{{{escaped(model)}}}}} \\"
        lines += [r"\hline"] + [heading] * bool(model)
        for row in rows:
            cells = (cell(_figures(column, row)) for column in grid.columns)
            lines.append(line(rf"\quad {escaped(_method(row))}", cells))
    caption = rf"\caption{{{escaped(' '.join(_notes(grid)))}}}"
    return "\n".join([*lines, r"\hline", r"\end{tabular}}", caption, r"\end{table*}"])


def as_html(grid: Grid) -> str:
    """With inline styles only, and colours that suit a light notebook and a dark one."""

    def tag(name: str, inside: str, style: str = "") -> str:
        return f'<{name} style="text-align:left;{style}">{inside}</{name}>'

    def escaped(text: str) -> str:
        return html.escape(_line(text))

    def cell(figures: _Figures) -> str:
        colour = "#d9534f" if figures.change.startswith("-") else "#2e9e5b"
        emphasis = f"color:{colour};font-weight:600" if figures.mark else ""
        return tag("td", str(figures), f"white-space:nowrap;{emphasis}")

    def title(column: Column) -> str:
        about = f"{wording.metric_name(column.metric)}, {_size(column)}"
        return tag("th", f"{escaped(column.title)}<br>{tag('small', about, 'font-weight:400')}")

    lines = []
    for model, rows in _by_model(grid):
        for row in rows:
            names = tag("th", escaped(model if row is rows[0] else ""))
            names += tag("td", escaped(_method(row)))
            lines.append(f"<tr>{names}{''.join(cell(_figures(c, row)) for c in grid.columns)}</tr>")
    head = tag("th", "Model") + tag("th", "Method") + "".join(map(title, grid.columns))
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(lines)}</tbody></table>"
    notes = tag("p", escaped(" ".join(_notes(grid))), "font-size:smaller")
    # The classes keep Jupyter from reading dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow:auto">{table}{notes}</div>'


def _by_model(grid: Grid) -> list[tuple[str, Sequence[Row]]]:
    """Beside a model that is known, one that is not must not pass for more of its rows."""
    unknown = "unknown model" if any(row.model for row in grid.rows) else ""
    groups = groupby(grid.rows, lambda row: row.model)
    return [(model or unknown, list(rows)) for model, rows in groups]


def _method(row: Row) -> str:
    return f"{row.method}, planner {row.planner}" if row.planner else row.method


def _size(column: Column) -> str:
    sizes = [cell.n for cell in column.cells.values()] or [0]
    return "n = " + " to ".join(f"{n:,}" for n in sorted({min(sizes), max(sizes)}))


def _figures(column: Column, row: Row) -> _Figures:
    if (cell := column.cells.get(row)) is None:
        return _Figures(wording.NONE)
    scale = 1 if is_score(column.metric) else 100
    value = f"{cell.value * scale:.1f}"
    if cell.change is None:
        return _Figures(value)
    return _Figures(value, f"{cell.change.value * scale:+z.1f}", "*" * cell.change.is_significant)


def _notes(grid: Grid) -> list[str]:
    legend = (
        f"In brackets, the change against {grid.reference} in points, on the questions that both "
        "answered. * marks a change that is significant at 5% (a paired test, corrected for the "
        "number of methods in its run)."
    )
    is_compared = any(cell.change for column in grid.columns for cell in column.cells.values())
    return [legend] * is_compared + grid.cautions


def _line(text: str) -> str:
    return printable(" ".join(text.split()))


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))
