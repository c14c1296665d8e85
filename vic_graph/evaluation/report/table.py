"""The report in the terminal, laid out for 80 columns."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from vic_graph.evaluation.analysis.comparison import RunSummary
from vic_graph.evaluation.report import wording
from vic_graph.terminal import printable

_METRICS_IN_A_TABLE = 3
_VERDICT_STYLES = {"better": "bold green", "worse": "bold red", "no clear difference": "bold"}


def print_summaries(summaries: Sequence[RunSummary]) -> None:
    for place, summary in enumerate(summaries):
        if place:
            print()
        show(
            plain(f"{summary.label}: {summary.run.benchmark}", "bold"),
            plain(wording.setting(summary)),
            *_scores(summary),
            _costs(summary),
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


def _scores(summary: RunSummary) -> Iterator[Table]:
    scores = {method.name: method.scores for method in summary.methods}
    scores[wording.BASELINE] = summary.baseline
    for start in range(0, len(summary.metric_names), _METRICS_IN_A_TABLE):
        names = summary.metric_names[start : start + _METRICS_IN_A_TABLE]
        columns = [
            with_intervals([wording.metric(name, s.metrics.get(name)) for s in scores.values()])
            for name in names
        ]
        yield table(
            ["method", *map(wording.metric_name, names)], zip(scores, *columns, strict=True)
        )


def _costs(summary: RunSummary) -> Table:
    return table(
        ["method", "answered", "unparsed", "errors", *wording.COST_NAMES],
        (
            [m.name, f"{m.answered:,}", f"{m.unparsed:,}", f"{m.errors:,}", *wording.cost(m.cost)]
            for m in summary.methods
        ),
    )


def _verdicts(summary: RunSummary) -> Iterator[Table]:
    compared = {m.name: m.against_direct for m in summary.methods if m.against_direct}
    if not compared:
        return
    points = with_intervals([wording.points(each) for each in compared.values()])
    yield table(
        ["vs direct", "fixed", "broke", "accuracy points", "p", "verdict"],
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
