"""The report in the terminal, laid out for 80 columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from vic_graph.display.terminal import printable
from vic_graph.evaluation.analysis.comparison import RunSummary
from vic_graph.evaluation.report import wording

_ESTIMATES_IN_A_ROW = 3
_VERDICT_STYLES = {"better": "bold green", "worse": "bold red", "no clear difference": "bold"}


def print_summaries(summaries: Sequence[RunSummary]) -> None:
    for place, summary in enumerate(summaries):
        if place:
            print()
        show(
            plain(f"{summary.label}: {summary.run.benchmark}", "bold"),
            plain(wording.setting(summary)),
            *_scores(summary),
            *_fields(summary),
            _counts(summary),
            *_costs(summary),
            *_verdicts(summary),
            *(plain(caution, "yellow") for caution in wording.cautions(summary)),
            plain(wording.legend(summary), "dim"),
        )


def show(first: RenderableType, *rest: RenderableType) -> None:
    """Print with an empty line round each table."""
    console = Console(highlight=False)
    console.print(first)
    for before, part in zip((first, *rest), rest, strict=False):
        if isinstance(before, Table) or isinstance(part, Table):
            console.print()
        console.print(part)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    """Names on the left, figures to the right. Nothing is read as markup, and nothing is cut."""
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, header in enumerate(headers):
        is_figure = place and header != "verdict"
        drawn.add_column(plain(header), justify="right" if is_figure else "left", overflow="fold")
    for row in rows:
        drawn.add_row(*(plain(cell) if isinstance(cell, str) else cell for cell in row))
    return drawn


def with_intervals(figures: Sequence[tuple[str, str]]) -> list[Text]:
    """One column's cells, padded so that the values line up."""
    width = max(len(interval) for _, interval in figures)
    # Rich strips plain spaces from the end of a right-aligned cell.
    return [
        Text.assemble(value, " ", (interval.rjust(width) if interval else "-".rjust(width), "dim"))
        for value, interval in figures
    ]


def _estimates(
    corner: str, columns: Sequence[str], rows: Mapping[str, Sequence[tuple[str, str]]]
) -> Iterator[Table]:
    """As many tables as it takes to give each figure its interval on one line."""
    for start in range(0, len(columns), _ESTIMATES_IN_A_ROW):
        part = slice(start, start + _ESTIMATES_IN_A_ROW)
        cells = map(with_intervals, zip(*(row[part] for row in rows.values()), strict=True))
        yield table([corner, *columns[part]], zip(rows, *cells, strict=True))


def _scores(summary: RunSummary) -> Iterator[Table]:
    metrics = {method.name: method.scores.metrics for method in summary.methods}
    if summary.commonest:
        metrics[wording.BASELINE] = summary.baseline.metrics
    names = summary.metric_names
    rows = {row: [wording.metric(n, each.get(n)) for n in names] for row, each in metrics.items()}
    return _estimates("method", [wording.metric_name(name) for name in names], rows)


def _fields(summary: RunSummary) -> Iterator[Table]:
    if rows := wording.fields(summary):
        yield from _estimates("field", [method.name for method in summary.methods], rows)


def _counts(summary: RunSummary) -> Table:
    rows = {method.name: wording.counts(method) for method in summary.methods}
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    return table(
        ["method", *names],
        (
            [method, *(row.get(name, wording.NONE) for name in names)]
            for method, row in rows.items()
        ),
    )


def _costs(summary: RunSummary) -> Iterator[Table]:
    if any(method.cost for method in summary.methods):
        yield table(
            ["method", *wording.COST_NAMES],
            ([method.name, *wording.cost(method.cost)] for method in summary.methods),
        )


def _verdicts(summary: RunSummary) -> Iterator[Table | Text]:
    if not summary.comparisons:
        return
    compared = {each.method.name: each.difference for each in summary.comparisons}
    points = with_intervals([wording.points(each) for each in compared.values()])
    reference = summary.comparisons[0].reference.name
    yield table(
        [f"vs {reference}", "fixed", "broke", "accuracy points", "p", "verdict"],
        (
            [
                name,
                f"{each.fixed:,}",
                f"{each.broke:,}",
                change,
                wording.p_value(each.p),
                Text(each.verdict, _VERDICT_STYLES[each.verdict]),
            ]
            for (name, each), change in zip(compared.items(), points, strict=True)
        ),
    )
    yield from map(plain, filter(None, map(wording.how_they_differ, summary.comparisons)))
